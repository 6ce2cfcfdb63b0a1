#pragma once

#include "bindings/c/tidemark_shm.h"
#include "engine/net/link_error.h"
#include "engine/net/mapping_guard.h"
#include "engine/net/url.h"

namespace tidemark {

/// Returns the NAME of shm://NAME. Throws UsageError.
std::string ringName(const Url& url);

/// Something other than the ring's two ends has changed its file, or the producer has broken the rules.
class DamagedRing : public LinkError {
public:
    using LinkError::LinkError;
};

/// One end of the ring that tidemark_shm.h describes. Nothing that happens to its file can crash a thread that uses it.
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
    /// Throws LinkError if the ring's name no longer leads to its file, since no new peer could find the ring then.
    /// Throws DamagedRing if the file's size has changed. It makes system calls.
    void checkFile() const;
    /// Throws DamagedRing if the header is wrong, or a thread has found the file cut short.
    void checkMemory() const;

    /// Writes all of the bytes, or returns false if there is no room for them. Throws DamagedRing.
    bool write(std::string_view bytes);

    /// Returns how many bytes are unread. Throws DamagedRing.
    std::size_t unread() const;
    /// Returns a view of the next `bytes` unread bytes, or of fewer if the ring wraps around before their end.
    std::string_view peek(std::size_t bytes) const;
    /// Throws DamagedRing.
    void release(std::size_t bytes);
    /// Returns how many updates the producer has dropped since the last call. Throws DamagedRing.
    std::uint64_t takeDropped();
    /// For the reader, after DamagedRing: mends the file in place, so that a producer that is still running can go on.
    /// Open the ring again to read on.
    void repair() const;

private:
    struct Attachment : tidemark_shm {
        Attachment(const std::string& name, Role role);
        Attachment(const Attachment&) = delete;
        Attachment& operator=(const Attachment&) = delete;
        ~Attachment() { tidemark_shm_close(this); }
    };

    bool removed() const;

    std::string m_name;
    Role m_role;
    Attachment m_ring;
    MappingGuard m_guard;
};

} // namespace tidemark
