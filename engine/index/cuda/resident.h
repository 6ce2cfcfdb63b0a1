#pragma once

#include "engine/index/cuda/device_array.h"
#include "engine/index/cuda/kernels/resident_kernel.h"

#include <span>

namespace tidemark {

/// The host's side of a resident kernel. One update is in flight at a time. While the kernel runs, nothing else may use
/// its stream or its arrays, and any wait for the whole device lasts until it exits.
template <class Key>
class Resident {
public:
    explicit Resident(GpuTimeout timeout) : m_timeout(timeout) {}
    Resident(const Resident&) = delete;
    Resident& operator=(const Resident&) = delete;
    ~Resident();

    bool running() const { return m_stream != nullptr; }
    /// Starts the kernel with its first update. Returns false if the device has no room for all its blocks.
    bool start(const LoneArrays<Key>& arrays, std::uint32_t tiles, const LoneUpdate& update,
               std::span<const NumberOf<Key>> readings, DeviceResources& resources, cudaStream_t stream);
    void post(const LoneUpdate& update, std::span<const NumberOf<Key>> readings);
    /// Call it once the last posted update has been answered.
    void answered() { m_answered = m_number; }
    /// Whether the kernel reached the end of its lifetime before it read the last posted update.
    bool missedUpdate() const;
    /// Returns when the kernel has exited.
    void stop();

private:
    void requestExit();

    GpuTimeout m_timeout;
    Pinned<Mailbox> m_mailbox = allocatePinned<Mailbox>(1);
    DeviceArray<Relay> m_relay;
    cudaStream_t m_stream = nullptr;
    std::uint32_t m_number = 0;
    std::uint32_t m_answered = 0;
};

} // namespace tidemark
