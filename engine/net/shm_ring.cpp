#include "engine/net/shm_ring.h"

#include "engine/net/link_error.h"

#include <algorithm>
#include <atomic>

namespace tidemark {

std::string ringName(const Url& url)
{
    url.allowOnly({});
    const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
    if (url.hosts.empty() || url.hosts.size() > 200 || !std::ranges::all_of(url.hosts, plain)) {
        url.refuse("give a name of up to 200 letters, digits, dots, - and _, as in shm://buoys");
    }
    return url.hosts;
}

ShmRing::ShmRing(std::string name, Role role) : m_name(std::move(name)), m_role(role)
{
    const bool reads = role == Role::Reader;
    const int error = tidemark_shm_attach(&m_ring, m_name.c_str(), reads ? TIDEMARK_SHM_READER : TIDEMARK_SHM_PRODUCER);
    if (error == EBUSY) {
        throw LinkError(reads ? "the ring has another reader" : "the ring has another producer");
    }
    if (error == EPROTO) {
        throw LinkError("/dev/shm/tidemark-" + m_name + " is not a ring of this version; remove it");
    }
    if (error != 0) {
        throw systemError("cannot open /dev/shm/tidemark-" + m_name, error);
    }
}

ShmRing::~ShmRing()
{
    if (tidemark_shm_lock(m_ring.descriptor, F_OFD_SETLK, TIDEMARK_SHM_SETUP, F_WRLCK) == 0 && !hasPeer() &&
        !removed() && std::atomic_ref(m_ring.header->written).load() == std::atomic_ref(m_ring.header->read).load()) {
        shm_unlink(("/tidemark-" + m_name).c_str());
    }
    tidemark_shm_close(&m_ring);
}

bool ShmRing::hasPeer() const
{
    return tidemark_shm_has(&m_ring, m_role == Role::Reader ? TIDEMARK_SHM_PRODUCER : TIDEMARK_SHM_READER) != 0;
}

bool ShmRing::removed() const
{
    struct stat file{};
    return fstat(m_ring.descriptor, &file) != 0 || file.st_nlink == 0;
}

void ShmRing::checkNotRemoved() const
{
    if (removed()) {
        throw LinkError("the ring has been removed");
    }
}

std::size_t ShmRing::unread()
{
    const std::size_t bytes = std::atomic_ref(m_ring.header->written).load(std::memory_order_acquire) - m_ring.read;
    if (bytes > TIDEMARK_SHM_CAPACITY) {
        release(bytes);
        throw LinkError("the producer has written past the reader, so the ring was emptied");
    }
    return bytes;
}

std::string_view ShmRing::peek(std::size_t bytes) const
{
    const std::size_t at = m_ring.read % TIDEMARK_SHM_CAPACITY;
    return {m_ring.bytes + at, std::min(bytes, TIDEMARK_SHM_CAPACITY - at)};
}

void ShmRing::release(std::size_t bytes)
{
    m_ring.read += bytes;
    std::atomic_ref(m_ring.header->read).store(m_ring.read, std::memory_order_release);
}

std::uint64_t ShmRing::takeDropped() // NOLINT(readability-make-member-function-const): it changes the ring
{
    const std::atomic_ref dropped(m_ring.header->dropped);
    return dropped.load(std::memory_order_relaxed) == 0 ? 0 : dropped.exchange(0);
}

} // namespace tidemark
