#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace tidemark {

/// WAV (also as RF64 and Wave64), AIFF or FLAC.
bool startsLikeSound(std::string_view start);

/// Shows the samples of a sound file as bare numbers in this machine's byte order, with the channels interleaved.
/// Integers are not scaled. Its functions throw InputError with the cause alone.
class SoundFile {
public:
    struct Description {
        /// Such as "WAV".
        std::string format;
        /// The SampleType that the file stores, or empty if there is no such type.
        std::string_view storedType;
        /// The SampleType that read() gives.
        std::string_view type;
        std::uint64_t channels = 1;
        double rate = 1;
        /// In all channels together.
        std::uint64_t values = 0;
        /// Whether the header describes more than the file holds.
        bool isCut = false;
    };

    /// The descriptor must stay open.
    SoundFile(int descriptor, std::uint64_t bytes);
    SoundFile(const SoundFile&) = delete;
    SoundFile& operator=(const SoundFile&) = delete;
    ~SoundFile();

    const Description& description() const { return m_description; }
    /// `at` is where a value of the first channel starts. Returns the number of bytes written.
    std::size_t read(std::uint64_t at, std::span<char> bytes);

private:
    struct Handle;

    template <class Number>
    std::size_t readAs(std::uint64_t at, std::span<char> bytes);

    std::unique_ptr<Handle> m_handle;
    Description m_description;
};

} // namespace tidemark
