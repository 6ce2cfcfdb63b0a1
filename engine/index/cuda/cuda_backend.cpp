#include "engine/index/cuda/cuda_backend.h"

#include "engine/index/cuda/channels/cuda_channel_index.h"
#include "engine/index/cuda/cuda_card.h"
#include "engine/index/cuda/cuda_index.h"
#include "engine/index/pass_limits.h"

#include <array>
#include <mutex>
#include <set>
#include <tuple>

namespace tidemark {
namespace {

std::unique_ptr<SortedArray> createCudaArray(const Quantiles& quantiles, Width width, const BackendTuning& tuning)
{
    if (width == Width::Wide) {
        return std::make_unique<CudaIndex<WideKey>>(quantiles, tuning);
    }
    return std::make_unique<CudaIndex<EntryKey>>(quantiles, tuning);
}

/// Kernels load on first use, which takes milliseconds. Running them all here pays for that before any update is timed,
/// and shows whether the card can run them. Returns false if memory ran out after the first kernels had run; a small
/// index may still fit then.
bool runEveryKernel(const BackendTuning& tuning, Width width)
{
    ReadingBuffer readings;
    readings.resize<float>(maxUpdateReadings);
    SortedIndex index(Quantiles::standard(), [&](const Quantiles& quantiles, Width ofArray) {
        return createCudaArray(quantiles, ofArray, tuning);
    });
    if (width == Width::Wide) {
        readings.resize<double>(maxUpdateReadings);
        index.widen();
    }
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
        index.primeCaches();
        index.valuesAt(std::array{0U});
    } catch (const GpuOutOfMemory&) {
        return false;
    }
    return true;
}

/// Runs the kernels of one width once for each card, and once more if the resident kernel is asked for.
void warmUp(BackendTuning tuning, Width width)
{
    static std::mutex mutex;
    static std::set<std::tuple<int, bool, Width>> warm;
    const std::scoped_lock lock(mutex);
    for (const bool resident : {false, tuning.resident}) {
        tuning.resident = resident;
        if (const std::tuple key(tuning.device, resident, width);
            !warm.contains(key) && runEveryKernel(tuning, width)) {
            warm.insert(key);
        }
    }
}

class CudaBackend final : public Backend {
public:
    CudaBackend(BackendInfo info, const BackendTuning& tuning) : Backend(std::move(info)), m_tuning(tuning) {}

    std::unique_ptr<SortedIndex> createIndex(const Quantiles& quantiles) const override
    {
        return std::make_unique<SortedIndex>(quantiles, [tuning = m_tuning](const Quantiles& levels, Width width) {
            if (width == Width::Wide) { // Most runs never widen, so opening the backend leaves these kernels out.
                warmUp(tuning, width);
            }
            return createCudaArray(levels, width, tuning);
        });
    }

    std::unique_ptr<ChannelIndex> createChannelIndex(const Quantiles& quantiles) const override
    {
        return createCudaChannelIndex(quantiles, m_tuning);
    }

    BatchMemory allocateReadings(std::size_t count) const override { return allocatePinned<float>(count); }

    MemoryUse memoryUse(const Footprint& index) const override
    {
        std::size_t freeBytes = 0;
        std::size_t totalBytes = 0;
        check(cudaMemGetInfo(&freeBytes, &totalBytes));
        return {index.bytes, totalBytes - freeBytes, totalBytes, index};
    }

    /// Several passes, so that most uploads hide behind the pass before.
    std::size_t fullBatch() const override { return std::size_t{8} * maxPassUpdates; }

    void makeCurrent() const override { check(cudaSetDevice(m_tuning.device)); }

private:
    BackendTuning m_tuning;
};

} // namespace

std::unique_ptr<Backend> openCudaBackend(const std::string& reason, const BackendTuning& tuning)
{
    using enum GpuUnusable::Kind;
    if (gpuIsStuck()) {
        throw GpuUnusable(Faulty, "an earlier kernel did not return in time", "start the program again");
    }
    try {
        const Card card = selectCard(tuning.device);
        warmUp(tuning, Width::Narrow);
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
