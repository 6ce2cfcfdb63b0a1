#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tidemark {

/// How a file of bare numbers is laid out. A member that is left empty has its default.
struct RawFormat {
    /// The type of number, such as "f32". A .npy file states its own type.
    std::string type = {};
    bool bigEndian = false;
    std::optional<std::uint64_t> offsetBytes = std::nullopt;
    /// The number of values to read, in all channels together. A complex value counts as one.
    std::optional<std::uint64_t> count = std::nullopt;
    /// The number of values in an update.
    std::optional<std::uint64_t> length = std::nullopt;
    /// Channels are interleaved, and each is a station.
    std::optional<std::uint64_t> channels = std::nullopt;
    /// Values per second in each channel.
    std::optional<double> rate = std::nullopt;

    bool operator==(const RawFormat&) const = default;
};

} // namespace tidemark
