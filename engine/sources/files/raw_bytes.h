#pragma once

#include "engine/net/descriptor.h"
#include "engine/net/waiting.h"

namespace tidemark {

/// The bytes of a file or a disk, which can be read anywhere, or of a pipe or a device, which come in turn.
/// Its functions throw InputError with the cause alone.
class RawBytes {
public:
    explicit RawBytes(const std::string& path);

    /// Nothing for those that come in turn.
    std::optional<std::uint64_t> size() const { return m_size; }

    /// Returns how many it has read: fewer only at the end, or if `stop` says so. Where bytes come in turn, `at` must
    /// not go back.
    std::size_t read(std::uint64_t at, std::span<char> bytes, const Stop& stop);

private:
    std::size_t readSequentially(std::span<char> bytes, const Stop& stop);

    Descriptor m_file;
    std::optional<std::uint64_t> m_size;
    std::uint64_t m_position = 0;
};

} // namespace tidemark
