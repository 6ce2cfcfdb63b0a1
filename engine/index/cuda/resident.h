#pragma once

#include "engine/index/cuda/device_array.h"
#include "engine/index/cuda/kernels/resident_kernel.h"

#include <span>

namespace tidemark {

/// The host's side of a resident kernel. One update is on its way at a time. While the kernel runs, nothing else may
/// use its stream or its arrays, and whatever waits for the whole device waits for it to leave.
class Resident {
public:
    explicit Resident(GpuTimeout timeout) : m_timeout(timeout) {}
    Resident(const Resident&) = delete;
    Resident& operator=(const Resident&) = delete;
    ~Resident();

    bool running() const { return m_stream != nullptr; }
    /// Starts the kernel with its first update. False if the device has no room for it.
    bool start(const LoneArrays& arrays, std::uint32_t tiles, const LoneUpdate& update, std::span<const float> readings,
               DeviceShare& share, cudaStream_t stream);
    void post(const LoneUpdate& update, std::span<const float> readings);
    /// Call it when the last update posted has its answers.
    void answered() { m_answered = m_number; }
    /// Whether the kernel's time ran out before it took the last update posted.
    bool missedUpdate() const;
    /// Returns when the kernel has left.
    void stop();

private:
    void askToLeave();

    GpuTimeout m_timeout;
    Pinned<Mailbox> m_mailbox = allocatePinned<Mailbox>(1);
    DeviceArray<Relay> m_relay;
    cudaStream_t m_stream = nullptr;
    std::uint32_t m_number = 0;
    std::uint32_t m_answered = 0;
};

} // namespace tidemark
