#include "engine/index/cuda/resident.h"

#include "engine/index/cuda/nvtx_range.h"

#include <array>
#include <atomic>

namespace tidemark {
namespace {

void store(std::uint64_t& word, std::uint32_t number, std::uint32_t payload)
{
    std::atomic_ref(word).store(Message::word(number, payload), std::memory_order_release);
}

} // namespace

Resident::~Resident()
{
    if (running()) {
        // The request to exit would overwrite an update that the kernel has not read yet. Without the request, the
        // kernel exits at the end of its lifetime.
        if (m_answered == m_number) {
            requestExit();
        }
        awaitQuietly(m_stream, m_timeout);
    }
}

bool Resident::start(const LoneArrays& arrays, std::uint32_t tiles, const LoneUpdate& update,
                     std::span<const float> readings, DeviceResources& resources, cudaStream_t stream)
{
    const NvtxRange range("start resident kernel");
    if (!residentKernelFits(arrays, tiles)) {
        return false;
    }
    m_mailbox[0] = {};
    m_number = m_answered = 0;
    post(update, readings);
    Relay* const relay = m_relay.prepare(1, resources);
    check(cudaMemsetAsync(relay, 0, sizeof(Relay), stream));
    m_stream = stream;
    launchResidentKernel(arrays, update.heldBefore(), tiles, m_mailbox.get(), relay, stream);
    return true;
}

void Resident::post(const LoneUpdate& update, std::span<const float> readings)
{
    const std::uint32_t number = ++m_number;
    std::uint64_t* const words = m_mailbox[0].message.words;
    for (std::size_t i = 0; i < readings.size(); ++i) {
        store(words[Message::firstReading + i], number, std::bit_cast<std::uint32_t>(readings[i]));
    }
    // The first word commits the kernel to the update. It is written last, so that the kernel never waits for a host
    // that stalls halfway.
    const auto header = std::bit_cast<std::array<std::uint32_t, Message::headerWords>>(update);
    for (std::size_t i = header.size(); i-- > 0;) {
        store(words[i], number, header[i]);
    }
}

bool Resident::missedUpdate() const
{
    return std::atomic_ref(m_mailbox[0].exitedBefore).load(std::memory_order_acquire) == m_number;
}

void Resident::requestExit()
{
    store(m_mailbox[0].message.words[0], m_number + 1, Message::exitRequest);
}

void Resident::stop()
{
    if (running()) {
        requestExit();
        awaitWork(m_stream, m_timeout);
        m_stream = nullptr;
    }
}

} // namespace tidemark
