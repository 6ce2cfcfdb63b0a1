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

template <class Key>
Resident<Key>::~Resident()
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

template <class Key>
bool Resident<Key>::start(const LoneArrays<Key>& arrays, std::uint32_t tiles, const LoneUpdate& update,
                          std::span<const NumberOf<Key>> readings, DeviceResources& resources, cudaStream_t stream)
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

template <class Key>
void Resident<Key>::post(const LoneUpdate& update, std::span<const NumberOf<Key>> readings)
{
    const std::uint32_t number = ++m_number;
    std::uint64_t* const words = m_mailbox[0].message.words;
    for (std::size_t word = Message::firstReading; const NumberOf<Key> reading : readings) {
        for (const std::uint32_t part : std::bit_cast<std::array<std::uint32_t, Message::readingWords<Key>>>(reading)) {
            store(words[word++], number, part);
        }
    }
    // The first word commits the kernel to the update. It is written last, so that the kernel never waits for a host
    // that stalls halfway.
    const auto header = std::bit_cast<std::array<std::uint32_t, Message::headerWords>>(update);
    for (std::size_t i = header.size(); i-- > 0;) {
        store(words[i], number, header[i]);
    }
}

template <class Key>
bool Resident<Key>::missedUpdate() const
{
    return std::atomic_ref(m_mailbox[0].exitedBefore).load(std::memory_order_acquire) == m_number;
}

template <class Key>
void Resident<Key>::requestExit()
{
    store(m_mailbox[0].message.words[0], m_number + 1, Message::exitRequest);
}

template <class Key>
void Resident<Key>::stop()
{
    if (running()) {
        requestExit();
        awaitWork(m_stream, m_timeout);
        m_stream = nullptr;
    }
}

template class Resident<EntryKey>;
template class Resident<WideKey>;

} // namespace tidemark
