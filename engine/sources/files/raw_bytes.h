#pragma once

#include "engine/net/descriptor.h"
#include "engine/net/waiting.h"

namespace tidemark {

/// The bytes of a file or a disk, which can be read anywhere, or of a pipe or a device, which are sequential.
/// Its functions throw InputError with the cause alone.
class RawBytes {
public:
    explicit RawBytes(const std::string& path);

    /// Nothing for a sequential input.
    std::optional<std::uint64_t> size() const { return m_size; }

    /// Returns the number of bytes read, which is short only at the end or if `stop` returns true. For a sequential
    /// input, `at` must not go back.
    std::size_t read(std::uint64_t at, std::span<char> bytes, const StopCheck& stop);

private:
    std::size_t readSequentially(std::span<char> bytes, const StopCheck& stop);

    Descriptor m_file;
    std::optional<std::uint64_t> m_size;
    std::uint64_t m_position = 0;
};

} // namespace tidemark
