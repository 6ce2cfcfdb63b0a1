#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tidemark {

/// How a file of bare numbers is laid out. What is left empty has its default.
struct RawFormat {
    /// Such as "f32". A .npy file names its own.
    std::string type = {};
    bool bigEndian = false;
    std::optional<std::uint64_t> offsetBytes = std::nullopt;
    /// Of all channels together. A complex value counts as one.
    std::optional<std::uint64_t> count = std::nullopt;
    /// Values an update.
    std::optional<std::uint64_t> length = std::nullopt;
    /// They are interleaved, and each is a station.
    std::optional<std::uint64_t> channels = std::nullopt;
    /// Values a second in each channel.
    std::optional<double> rate = std::nullopt;

    bool operator==(const RawFormat&) const = default;
};

} // namespace tidemark
