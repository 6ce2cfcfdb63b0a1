#pragma once

#include "engine/formats/binary/sound_file.h"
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
    /// From now on, these bytes are left out, and those after them move up. Gaps must be added in order.
    void leaveOut(std::uint64_t at, std::uint64_t count);

    /// From now on, read() gives the decoded samples of the sound file that the input is.
    const SoundFile::Description& decodeSound();

private:
    struct Gap {
        /// Where the bytes after it seem to be, and how many are left out before those.
        std::uint64_t at = 0;
        std::uint64_t leftOut = 0;
    };

    std::size_t readAt(std::uint64_t at, std::span<char> bytes);
    std::size_t readSequentially(std::span<char> bytes, const StopCheck& stop);

    Descriptor m_file;
    std::optional<std::uint64_t> m_size;
    std::uint64_t m_position = 0;
    std::vector<Gap> m_gaps = {{}};
    std::unique_ptr<SoundFile> m_sound;
};

} // namespace tidemark
