#pragma once

#include "engine/core/readings.h"
#include "engine/core/series/location.h"
#include "engine/core/time.h"

#include <cstdint>

namespace tidemark {

/// The binary frame of docs/wire-formats.md: a header, the name and any labels padded to 4 bytes, the readings and an
/// end mark. The header's flags say which other parts it has. Both marks start with a byte that never occurs in UTF-8.
inline constexpr std::string_view frameStart = "\xffTMF";
inline constexpr std::string_view frameEnd = "\xff"
                                             "END";
inline constexpr std::uint8_t frameVersion = 1;

/// The lengths of the texts that follow the station's name.
struct FrameLabelBytes {
    std::uint16_t variable = 0;
    std::uint16_t unit = 0;
    std::uint16_t group = 0;
    std::uint16_t reserved = 0;
};

struct __attribute__((packed)) FrameHeader {
    static constexpr std::uint8_t noTime = 1;
    static constexpr std::uint8_t hasChecksum = 2;
    static constexpr std::uint8_t hasFloat64 = 4;
    static constexpr std::uint8_t hasLabels = 8;
    static constexpr std::uint8_t hasPosition = 16;
    static constexpr std::uint8_t allFlags = 31;

    char start[4] = {};
    std::uint8_t version = frameVersion;
    std::uint8_t flags = 0;
    std::uint16_t nameBytes = 0;
    std::uint32_t count = 0;
    std::int64_t nanoseconds = 0;

    bool has(std::uint8_t flag) const { return (flags & flag) != 0; }
    Width width() const { return has(hasFloat64) ? Width::Wide : Width::Narrow; }
    /// Where the FrameLabelBytes end, if it has any.
    std::size_t positionOffset() const { return sizeof(FrameHeader) + (has(hasLabels) ? sizeof(FrameLabelBytes) : 0); }
    std::size_t nameOffset() const { return positionOffset() + (has(hasPosition) ? sizeof(Location) : 0); }
};

/// Where a frame's parts lie.
struct FrameShape {
    FrameHeader header;
    FrameLabelBytes labels = {};

    std::size_t textBytes() const
    {
        return std::size_t{header.nameBytes} + labels.variable + labels.unit + labels.group;
    }
    std::size_t readingsOffset() const { return header.nameOffset() + (textBytes() + 3) / 4 * 4; }
    std::size_t readingsEnd() const { return readingsOffset() + header.count * bytesPerReading(header.width()); }
    std::size_t frameBytes() const
    {
        return readingsEnd() + (header.has(FrameHeader::hasChecksum) ? 4 : 0) + frameEnd.size();
    }
};

/// What an update may say besides its station. A text is empty if it does not say that.
struct UpdateLabels {
    std::string_view variable = {};
    std::string_view unit = {};
    std::string_view group = {};
    std::optional<Location> location = std::nullopt;
    /// Only in a frame that has been read: its position was not on the globe.
    bool hasImpossibleLocation = false;
};

std::uint32_t frameChecksum(std::string_view bytes);

/// The frame has the width of the readings.
void appendFrame(std::string& out, std::string_view station, std::optional<Time> time, Readings readings,
                 bool withChecksum = false, const UpdateLabels& labels = {});

/// How many of the last bytes could be the beginning of a frame's start mark.
std::size_t partialFrameStart(std::string_view bytes);

} // namespace tidemark
