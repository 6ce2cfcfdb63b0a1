#pragma once

#include "engine/core/clock.h"
#include "engine/index/cuda/cuda_handles.h"

namespace tidemark {

/// Tells when a wait has gone on for too long. Its time runs from the first question.
class Deadline {
public:
    explicit Deadline(GpuTimeout timeout) : m_timeout(timeout) {}

    /// Whether all work on it is done. If not, and the time was up before the question, the GPU counts as stuck and
    /// this throws GpuError.
    bool isDone(cudaStream_t stream, std::source_location where = std::source_location::current());
    bool isDone(cudaEvent_t event, std::source_location where = std::source_location::current());
    /// Between questions. A long wait need not keep a core busy.
    void rest() const;

private:
    void lookAtClock();
    bool judge(cudaError_t status, std::source_location where) const;

    GpuTimeout m_timeout;
    std::optional<WallClock::time_point> m_start;
    WallClock::duration m_waited{};
};

/// CUDA's own waits have no timeout, so with one these poll.
void awaitWork(cudaStream_t stream, GpuTimeout timeout, std::source_location where = std::source_location::current());
void awaitWork(cudaEvent_t event, GpuTimeout timeout, std::source_location where = std::source_location::current());

/// For destructors: an error has been thrown by another call, or no longer matters.
void awaitQuietly(cudaStream_t stream, GpuTimeout timeout) noexcept;

/// Spins until `done` holds; false if the stream ends first. Asking the stream now and then makes sure that its kernel
/// starts, and tells if it died.
bool spinUntil(cudaStream_t stream, const auto& done, GpuTimeout timeout = std::nullopt)
{
    constexpr std::uint32_t spinsPerQuery = 1U << 16;
    Deadline patience(timeout);
    for (std::uint32_t spins = 1; !done(); ++spins) {
        if (spins % spinsPerQuery == 0 && patience.isDone(stream)) {
            return done();
        }
    }
    return true;
}

} // namespace tidemark
