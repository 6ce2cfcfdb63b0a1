#pragma once

#include "bindings/c/tidemark_shm.h"
#include "engine/net/url.h"

namespace tidemark {

/// Of shm://NAME. Throws UsageError.
std::string ringName(const Url& url);

/// One end of the ring that tidemark_shm.h describes.
class ShmRing {
public:
    enum class Role { Producer, Reader };

    /// Throws LinkError.
    ShmRing(std::string name, Role role);
    ShmRing(const ShmRing&) = delete;
    ShmRing& operator=(const ShmRing&) = delete;
    /// Removes a ring that is empty and has no peer.
    ~ShmRing();

    bool hasPeer() const;
    /// Throws LinkError if its file is gone, so that no new peer could find it.
    void checkNotRemoved() const;

    /// False while there is no room for all of them.
    bool write(std::string_view bytes) { return tidemark_shm_write(&m_ring, bytes.data(), bytes.size()) == 0; }

    /// If the counters are impossible, empties the ring and throws LinkError.
    std::size_t unread();
    /// The oldest bytes, where they lie: as many of these unread ones as come before the ring's end.
    std::string_view peek(std::size_t bytes) const;
    void release(std::size_t bytes);
    /// What the producer has given up on since the last call.
    std::uint64_t takeDropped();

private:
    bool removed() const;

    std::string m_name;
    Role m_role;
    tidemark_shm m_ring{};
};

} // namespace tidemark
