#pragma once

#include "engine/core/readings.h"
#include "engine/core/time.h"

#include <cstdint>

namespace tidemark {

/// The binary frame of docs/wire-formats.md: a header, the name padded to 4 bytes, the readings, a checksum if the
/// header says so, and an end mark. Both marks start with a byte that never occurs in UTF-8.
inline constexpr std::string_view frameStart = "\xffTMF";
inline constexpr std::string_view frameEnd = "\xff"
                                             "END";
inline constexpr std::uint8_t frameVersion = 1;

struct __attribute__((packed)) FrameHeader {
    static constexpr std::uint8_t noTime = 1;
    static constexpr std::uint8_t hasChecksum = 2;
    static constexpr std::uint8_t hasFloat64 = 4;

    char start[4] = {};
    std::uint8_t version = frameVersion;
    std::uint8_t flags = 0;
    std::uint16_t nameBytes = 0;
    std::uint32_t count = 0;
    std::int64_t nanoseconds = 0;

    Width width() const { return (flags & hasFloat64) != 0 ? Width::Wide : Width::Narrow; }
    std::size_t readingsOffset() const { return sizeof(FrameHeader) + (std::size_t{nameBytes} + 3) / 4 * 4; }
    std::size_t readingsEnd() const { return readingsOffset() + count * bytesPerReading(width()); }
    std::size_t frameBytes() const { return readingsEnd() + ((flags & hasChecksum) != 0 ? 4 : 0) + frameEnd.size(); }
};

std::uint32_t frameChecksum(std::string_view bytes);

/// The frame has the width of the readings.
void appendFrame(std::string& out, std::string_view station, std::optional<Time> time, Readings readings,
                 bool withChecksum = false);

/// How many of the last bytes could be the beginning of a frame's start mark.
std::size_t partialFrameStart(std::string_view bytes);

} // namespace tidemark
