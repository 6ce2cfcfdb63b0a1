#pragma once

#include "engine/index/channel_index.h"
#include "engine/index/sorted_index.h"

#include <memory>
#include <stdexcept>
#include <string>

namespace tidemark {

enum class BackendChoice { Auto, Cuda, Cpu };

/// These settings affect speed and resource use, never the results.
struct BackendTuning {
    /// The most threads that a batch takes on the CPU; 0 is one for each core that the process may use.
    unsigned cpuThreads = 0;
    /// Whether a kernel stays on the GPU and waits for lone updates, which saves a launch for each.
    bool resident = false;
    /// The card, as CUDA numbers them.
    int device = 0;
    /// The most device memory that one index may take. An index that needs more throws GpuOutOfMemory.
    std::optional<std::size_t> gpuBytes = std::nullopt;
    /// If a wait for the GPU lasts longer, the index throws GpuError and this process cannot use the GPU again. The
    /// engine sets 2 s if no timeout is given.
    GpuTimeout gpuTimeout = std::nullopt;

    bool operator==(const BackendTuning&) const = default;
};

/// A failure of the GPU or its driver, or their absence.
class GpuError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The only GPU failure after which the GPU is still usable.
class GpuOutOfMemory : public GpuError {
public:
    using GpuError::GpuError;
};

/// A GPU that cannot be opened.
class GpuUnusable : public GpuError {
public:
    /// Absent: the machine or the build has no GPU support at all. Faulty: there is a GPU, but it does not work.
    enum class Kind { Absent, Faulty };

    GpuUnusable(Kind kind, const std::string& cause, const char* remedy)
        : GpuError(cause), m_kind(kind), m_remedy(remedy)
    {
    }

    Kind kind() const { return m_kind; }
    const char* remedy() const { return m_remedy; }

private:
    Kind m_kind;
    const char* m_remedy;
};

/// Host memory that a backend reads at full speed: pinned, on CUDA.
using BatchMemory = std::shared_ptr<float[]>;

/// Creates indexes on the CPU or on one GPU. Use a backend, and destroy what it created, on one thread.
class Backend {
public:
    explicit Backend(BackendInfo info) : m_info(std::move(info)) {}
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    const BackendInfo& info() const { return m_info; }

    virtual std::unique_ptr<SortedIndex> createIndex(const Quantiles& quantiles) const = 0;
    /// The backend must outlive it.
    virtual std::unique_ptr<ChannelIndex> createChannelIndex(const Quantiles& quantiles) const = 0;
    virtual BatchMemory allocateReadings(std::size_t count) const = 0;
    virtual MemoryUse memoryUse(const Footprint& index) const = 0;
    /// The batch size past which more updates add latency and hardly any throughput.
    virtual std::size_t fullBatch() const = 0;
    /// Selects this backend's card for the calling thread. Opening the backend has done so for the opening thread.
    virtual void makeCurrent() const {}

private:
    BackendInfo m_info;
};

/// Auto takes the GPU if it can run the kernels, and otherwise the CPU. Cuda throws GpuError if it cannot.
std::unique_ptr<Backend> openBackend(BackendChoice choice, const BackendTuning& tuning = {});

/// Whether a kernel has exceeded its timeout. CUDA cannot end such a kernel, and freeing anything would wait for it. So
/// from then on nothing is freed, no backend opens on a GPU, and the process should end without its exit handlers.
bool gpuIsStuck();
void setGpuStuck(bool stuck);

} // namespace tidemark
