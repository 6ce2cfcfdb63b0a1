#include "engine/index/cpu/cpu_backend.h"

#include "engine/index/cpu/cpu_index.h"
#include "engine/index/cpu/separate_indexes.h"
#include "engine/index/pass_limits.h"

#include <cstdlib>
#include <fstream>

namespace tidemark {
namespace {

/// The text after "name:" in a file under /proc, or an empty string.
std::string procField(const char* path, std::string_view name)
{
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with(name)) {
            const std::size_t start = line.find_first_not_of(": \t", name.size());
            return start == std::string::npos ? std::string() : line.substr(start);
        }
    }
    return {};
}

std::size_t procBytes(const char* path, std::string_view name)
{
    return std::strtoull(procField(path, name).c_str(), nullptr, 10) * 1024;
}

class CpuBackend final : public Backend {
public:
    CpuBackend(BackendInfo info, const BackendTuning& tuning) : Backend(std::move(info)), m_tuning(tuning) {}

    std::unique_ptr<SortedIndex> createIndex(const Quantiles& quantiles) const override
    {
        return std::make_unique<SortedIndex>(
            quantiles, [tuning = m_tuning](const Quantiles& levels, Width width) -> std::unique_ptr<SortedArray> {
                if (width == Width::Wide) {
                    return std::make_unique<CpuIndex<double>>(levels, Workers(tuning.cpuThreads), tuning.gpuTimeout);
                }
                return std::make_unique<CpuIndex<float>>(levels, Workers(tuning.cpuThreads), tuning.gpuTimeout);
            });
    }

    std::unique_ptr<ChannelIndex> createChannelIndex(const Quantiles& quantiles) const override
    {
        return std::make_unique<SeparateIndexes>(quantiles, Workers(m_tuning.cpuThreads));
    }

    BatchMemory allocateReadings(std::size_t count) const override
    {
        return std::make_unique_for_overwrite<float[]>(count);
    }

    MemoryUse memoryUse(const Footprint& index) const override
    {
        const std::size_t total = procBytes("/proc/meminfo", "MemTotal");
        return {procBytes("/proc/self/status", "VmRSS"), total - procBytes("/proc/meminfo", "MemAvailable"), total,
                index};
    }

    std::size_t fullBatch() const override { return maxPassUpdates; }

private:
    BackendTuning m_tuning;
};

} // namespace

std::unique_ptr<Backend> openCpuBackend(std::string reason, const BackendTuning& tuning)
{
    const std::string model = procField("/proc/cpuinfo", "model name");
    return std::make_unique<CpuBackend>(BackendInfo{false, model.empty() ? "this processor" : model, std::move(reason)},
                                        tuning);
}

} // namespace tidemark
