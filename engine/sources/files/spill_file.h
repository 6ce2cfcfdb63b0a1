#pragma once

#include "engine/net/descriptor.h"

#include <cstdint>
#include <string>

namespace tidemark {

/// TMPDIR, or else /var/tmp, since /tmp is often held in memory.
std::string temporaryFolder();

/// An unnamed temporary file that is written at its end and read anywhere. It is made when it is first written to.
/// Its functions throw InputError.
class SpillFile {
public:
    /// Where no temporary file can be made, the bytes are held in memory, up to this many.
    void limitMemory(std::uint64_t bytes) { m_mostInMemory = bytes; }

    std::uint64_t size() const { return m_size; }
    void append(std::span<const char> bytes);
    void read(std::uint64_t at, std::span<char> bytes) const;

private:
    void create();

    Descriptor m_file;
    std::uint64_t m_size = 0;
    std::uint64_t m_mostInMemory = UINT64_MAX;
    /// Why there is no file on the disk, as an errno. It is 0 if there is one.
    int m_diskError = 0;
};

} // namespace tidemark
