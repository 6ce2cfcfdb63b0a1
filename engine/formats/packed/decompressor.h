#pragma once

#include "engine/formats/packed/compression.h"

#include <functional>
#include <string>

namespace tidemark {

/// Unpacks one stream after another from bytes that arrive in pieces, and tells whether all of them have come.
class Decompressor {
public:
    using Take = std::function<void(std::string_view)>;

    enum class State {
        Starting,
        Unpacking,
        /// At the end of a stream, whose checksum was right.
        Ended,
        /// Bytes that are neither padding nor another stream follow such an end.
        Trailing,
        Damaged,
        WindowTooLarge,
    };

    explicit Decompressor(const Compression& compression) : m_compression(compression) {}

    /// Removes what it reads from `input`, and returns the number of bytes written. That is less than there is room for
    /// only if it needs more input, or can go no further.
    std::size_t unpack(std::string_view& input, std::span<char> output);
    /// Passes all that these bytes unpack to on to `take`.
    void feed(std::string_view bytes, const Take& take);

    State state() const { return m_state; }
    bool isWhole() const { return m_state == State::Ended || m_state == State::Trailing; }
    bool isDamaged() const { return m_state == State::Damaged; }

private:
    /// Starts a stream if one is due, and returns whether one is under way.
    bool enterStream(std::string_view& input);

    const Compression& m_compression;
    std::unique_ptr<Codec> m_codec;
    State m_state = State::Starting;
    std::string m_fed;
};

} // namespace tidemark
