#pragma once

#include "engine/core/clock.h"
#include "engine/index/cuda/cuda_handles.h"

namespace tidemark {

/// Limits one wait for the GPU. The timeout runs from the first query.
class Deadline {
public:
    explicit Deadline(GpuTimeout timeout) : m_timeout(timeout) {}

    /// Whether all work on the stream or event is done. If it is not, and the timeout had passed before this query,
    /// marks the GPU as stuck and throws GpuError.
    bool isDone(cudaStream_t stream, std::source_location where = std::source_location::current());
    bool isDone(cudaEvent_t event, std::source_location where = std::source_location::current());
    /// Call it between queries. It sleeps briefly once the wait has grown long, which frees the core.
    void backOff() const;

private:
    void updateElapsed();
    bool interpret(cudaError_t status, std::source_location where) const;

    GpuTimeout m_timeout;
    std::optional<WallClock::time_point> m_start;
    WallClock::duration m_elapsed{};
};

/// Waits for the stream or event. CUDA's own waits have no timeout, so these poll if a timeout is given.
void awaitWork(cudaStream_t stream, GpuTimeout timeout, std::source_location where = std::source_location::current());
void awaitWork(cudaEvent_t event, GpuTimeout timeout, std::source_location where = std::source_location::current());

/// For destructors. Ignores errors, which have been thrown by another call or no longer matter.
void awaitQuietly(cudaStream_t stream, GpuTimeout timeout) noexcept;

/// Spins until `done` returns true. Returns false if the stream finishes first. Querying the stream now and then makes
/// sure that its kernel starts, and reveals a kernel that has failed.
bool spinUntil(cudaStream_t stream, const auto& done, GpuTimeout timeout = std::nullopt)
{
    constexpr std::uint32_t spinsPerQuery = 1U << 16;
    Deadline deadline(timeout);
    for (std::uint32_t spins = 1; !done(); ++spins) {
        if (spins % spinsPerQuery == 0 && deadline.isDone(stream)) {
            return done();
        }
    }
    return true;
}

} // namespace tidemark
