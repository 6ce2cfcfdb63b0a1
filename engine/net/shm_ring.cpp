#include "engine/net/shm_ring.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <tuple>
#include <utility>

namespace tidemark {
namespace {

constexpr off_t ringFileBytes = TIDEMARK_SHM_HEADER_BYTES + TIDEMARK_SHM_CAPACITY;
/// A counter that jumps further than this has been overwritten.
constexpr std::uint64_t furthestJump = std::uint64_t{1} << 32;
constexpr const char* ringCutShort = "the ring's file has been cut short or resized";
constexpr const char* ringOverwritten = "the ring's header has been overwritten";

std::string pathOfRing(const std::string& name)
{
    return "/dev/shm/tidemark-" + name;
}

bool hasRingMagic(const tidemark_shm_header& header)
{
    return std::memcmp(header.magic, TIDEMARK_SHM_MAGIC, sizeof header.magic) == 0;
}

} // namespace

std::string ringName(const Url& url)
{
    url.allowOnly({});
    const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
    if (url.hosts.empty() || url.hosts.size() > 200 || !std::ranges::all_of(url.hosts, plain)) {
        url.refuse("give a name of up to 200 letters, digits, dots, - and _, as in shm://buoys");
    }
    return url.hosts;
}

ShmRing::Attachment::Attachment(const std::string& name, Role role) : tidemark_shm{}
{
    const bool reads = role == Role::Reader;
    const int error = tidemark_shm_attach(this, name.c_str(), reads ? TIDEMARK_SHM_READER : TIDEMARK_SHM_PRODUCER);
    if (error == EBUSY) {
        throw LinkError(reads ? "the ring has another reader" : "the ring has another producer");
    }
    if (error == EPROTO) {
        throw LinkError(pathOfRing(name) + " is not a ring of this version; remove it");
    }
    if (error != 0) {
        throw systemError("cannot open " + pathOfRing(name), error);
    }
}

ShmRing::ShmRing(std::string name, Role role)
    : m_name(std::move(name)), m_role(role), m_ring(m_name, role),
      m_guard({reinterpret_cast<std::byte*>(m_ring.header), ringFileBytes})
{
}

ShmRing::~ShmRing()
{
    if (tidemark_shm_lock(m_ring.descriptor, F_OFD_SETLK, TIDEMARK_SHM_SETUP, F_WRLCK) == 0 && !hasPeer() &&
        !removed() && std::atomic_ref(m_ring.header->written).load() == std::atomic_ref(m_ring.header->read).load() &&
        !m_guard.hasLostFile()) {
        shm_unlink(("/tidemark-" + m_name).c_str());
    }
}

bool ShmRing::hasPeer() const
{
    return tidemark_shm_has(&m_ring, m_role == Role::Reader ? TIDEMARK_SHM_PRODUCER : TIDEMARK_SHM_READER) != 0;
}

bool ShmRing::removed() const
{
    struct stat mine{};
    struct stat named{};
    return fstat(m_ring.descriptor, &mine) != 0 || stat(pathOfRing(m_name).c_str(), &named) != 0 ||
           mine.st_ino != named.st_ino;
}

void ShmRing::checkFile() const
{
    if (removed()) {
        throw LinkError("the ring has been removed");
    }
    if (lseek(m_ring.descriptor, 0, SEEK_END) != ringFileBytes) {
        throw DamagedRing(ringCutShort);
    }
}

void ShmRing::checkMemory() const
{
    // Each end is the only one to write its own counter.
    const bool reads = m_role == Role::Reader;
    const std::uint64_t counter = std::atomic_ref(reads ? m_ring.header->read : m_ring.header->written).load();
    if (!hasRingMagic(*m_ring.header) || counter != (reads ? m_ring.read : m_ring.written) || m_guard.hasLostFile()) {
        throw DamagedRing(m_guard.hasLostFile() ? ringCutShort : ringOverwritten);
    }
}

bool ShmRing::write(std::string_view bytes)
{
    checkMemory();
    const bool fits = tidemark_shm_write(&m_ring, bytes.data(), bytes.size()) == 0;
    if (m_guard.hasLostFile()) {
        throw DamagedRing(ringCutShort);
    }
    return fits;
}

std::size_t ShmRing::unread() const
{
    const std::size_t bytes = std::atomic_ref(m_ring.header->written).load(std::memory_order_acquire) - m_ring.read;
    checkMemory();
    if (bytes > TIDEMARK_SHM_CAPACITY) {
        throw DamagedRing(bytes < furthestJump ? "the producer has written past the reader, so the ring was emptied"
                                               : ringOverwritten);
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
    std::uint64_t before = std::exchange(m_ring.read, m_ring.read + bytes);
    std::atomic_ref(m_ring.header->read).compare_exchange_strong(before, m_ring.read, std::memory_order_release);
    checkMemory();
}

std::uint64_t ShmRing::takeDropped() // NOLINT(readability-make-member-function-const): it changes the ring
{
    const std::atomic_ref counter(m_ring.header->dropped);
    const std::uint64_t dropped = counter.load(std::memory_order_relaxed) == 0 ? 0 : counter.exchange(0);
    if (dropped > furthestJump) {
        throw DamagedRing(m_guard.hasLostFile() ? ringCutShort : ringOverwritten);
    }
    return dropped;
}

void ShmRing::repair() const
{
    const int file = m_ring.descriptor;
    if (tidemark_shm_lock(file, F_OFD_SETLK, TIDEMARK_SHM_SETUP, F_WRLCK) != 0) {
        return; // A new producer is setting the file up.
    }
    tidemark_shm_header header{};
    const bool hasHeader = pread(file, &header, sizeof header, 0) == sizeof header && hasRingMagic(header);
    const bool hasSize = lseek(file, 0, SEEK_END) == ringFileBytes;
    if (hasHeader && hasSize && header.read == 0 && header.written <= TIDEMARK_SHM_CAPACITY) {
        return; // A new producer has done so.
    }
    // Unread bytes are kept if they are still there. If the producer's position is not credible, its next write shows
    // it.
    const std::uint64_t ahead = header.written - m_ring.read;
    const bool credible = hasHeader && header.written != 0 && std::min(ahead, -ahead) < furthestJump;
    const bool stillThere = hasSize && ahead <= TIDEMARK_SHM_CAPACITY && !m_guard.hasLostFile();
    if (ftruncate(file, ringFileBytes) == 0 &&
        tidemark_shm_format(file, credible && !stillThere ? header.written : m_ring.read) == 0 && credible) {
        std::ignore = pwrite(file, &header.written, sizeof header.written, offsetof(tidemark_shm_header, written));
    }
}

} // namespace tidemark
