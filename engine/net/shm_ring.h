#pragma once

#include "bindings/c/tidemark_shm.h"
#include "engine/net/url.h"

namespace tidemark {

/// Returns the NAME of shm://NAME. Throws UsageError.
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
    /// Throws LinkError if the ring's file has been removed, since no new peer could find the ring then.
    void checkNotRemoved() const;

    /// Writes all of the bytes, or returns false if there is no room for them.
    bool write(std::string_view bytes) { return tidemark_shm_write(&m_ring, bytes.data(), bytes.size()) == 0; }

    /// Returns how many bytes are unread. If the counters are impossible, empties the ring and throws LinkError.
    std::size_t unread();
    /// Returns a view of the next `bytes` unread bytes, or of fewer if the ring wraps around before their end.
    std::string_view peek(std::size_t bytes) const;
    void release(std::size_t bytes);
    /// Returns how many updates the producer has dropped since the last call.
    std::uint64_t takeDropped();

private:
    bool removed() const;

    std::string m_name;
    Role m_role;
    tidemark_shm m_ring{};
};

} // namespace tidemark
