#include "engine/index/cuda/cuda_backend.h"

#include "engine/index/cuda/cuda_card.h"
#include "engine/index/cuda/cuda_index.h"
#include "engine/index/pass_limits.h"

#include <array>
#include <mutex>
#include <set>

namespace tidemark {
namespace {

SortedIndex::ArrayFactory cudaArrays(const BackendTuning& tuning)
{
    return [tuning](const Quantiles& quantiles, Width width) -> std::unique_ptr<SortedArray> {
        if (width == Width::Wide) {
            throw GpuError("the CUDA backend cannot hold float64");
        }
        return std::make_unique<CudaIndex>(quantiles, tuning);
    };
}

class CudaBackend final : public Backend {
public:
    CudaBackend(BackendInfo info, const BackendTuning& tuning) : Backend(std::move(info)), m_tuning(tuning) {}

    std::unique_ptr<SortedIndex> createIndex(const Quantiles& quantiles) const override
    {
        return std::make_unique<SortedIndex>(quantiles, cudaArrays(m_tuning));
    }

    BatchMemory allocateReadings(std::size_t count) const override { return allocatePinned<float>(count); }

    MemoryUse memoryUse(const SortedIndex& index) const override
    {
        std::size_t freeBytes = 0;
        std::size_t totalBytes = 0;
        check(cudaMemGetInfo(&freeBytes, &totalBytes));
        return {index.footprint().bytes, totalBytes - freeBytes, totalBytes, index.footprint()};
    }

    /// Several passes, so that most uploads hide behind the pass before.
    std::size_t fullBatch() const override { return std::size_t{8} * maxPassUpdates; }

    void makeCurrent() const override { check(cudaSetDevice(m_tuning.device)); }

private:
    BackendTuning m_tuning;
};

/// Kernels load on first use, which takes milliseconds. Running them all here pays for that before any update is timed,
/// and shows whether the card can run them. Returns false if memory ran out after the first kernels had run; a small
/// index may still fit then.
bool runEveryKernel(const BackendTuning& tuning)
{
    const std::vector<float> readings(maxUpdateReadings);
    SortedIndex index(Quantiles::standard(), cudaArrays(tuning));
    Results results;
    const std::vector<UpdateHeader> shortPass(32);
    index.apply({shortPass, readings}, results);
    try {
        // These cover each size of argument list, each kind of sort, and finally an index large enough for slices.
        StationId station = 0;
        for (const std::uint32_t count : {1U, 100U, 500U, 1000U, 2000U, maxUpdateReadings, 1U}) {
            const UpdateHeader update{station++, 0, count};
            index.apply({{&update, 1}, readings}, results);
        }
        index.valuesAt(std::array{0U});
    } catch (const GpuOutOfMemory&) {
        return false;
    }
    return true;
}

/// Runs the kernels once for each card, and once more if the resident kernel is asked for.
void warmUp(BackendTuning tuning)
{
    static std::mutex mutex;
    static std::set<std::pair<int, bool>> warm;
    const std::scoped_lock lock(mutex);
    for (const bool resident : {false, tuning.resident}) {
        tuning.resident = resident;
        if (const std::pair key(tuning.device, resident); !warm.contains(key) && runEveryKernel(tuning)) {
            warm.insert(key);
        }
    }
}

} // namespace

std::unique_ptr<Backend> openCudaBackend(const std::string& reason, const BackendTuning& tuning)
{
    using enum GpuUnusable::Kind;
    if (gpuIsStuck()) {
        throw GpuUnusable(Faulty, "an earlier kernel did not return in time", "start the program again");
    }
    try {
        const Card card = selectCard(tuning.device);
        warmUp(tuning);
        return std::make_unique<CudaBackend>(BackendInfo{true, card.name, reason, card.uuid, tuning.device}, tuning);
    } catch (const GpuUnusable&) {
        throw;
    } catch (const GpuOutOfMemory& error) {
        throw GpuUnusable(Faulty, error.what(),
                          "raise --gpu-memory if it is set, and end the programs that nvidia-smi lists");
    } catch (const GpuError& error) {
        throw GpuUnusable(Faulty, error.what(), "see that nvidia-smi works and that this build has code for the card");
    }
}

} // namespace tidemark
