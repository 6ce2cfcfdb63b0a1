#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace tidemark {

inline constexpr std::uint32_t maxQuantiles = 16;

/// The quantiles that a result holds, in the order the user gave them. Plain data, so that a kernel can take it.
class Quantiles {
public:
    /// Levels are integers in these units, so that ranks involve no rounding.
    static constexpr std::uint32_t whole = 1'000'000'000;

    /// 1, 5, 25, 50, 75, 95 and 99%.
    static Quantiles standard();
    /// Reads percentages such as "1,50,99.9". Throws std::invalid_argument.
    static Quantiles parse(std::string_view percentages);

    /// Adds a level at the end, unless it is there already or there is no room. Returns whether it has.
    bool add(std::uint32_t level);
    /// At least one must be left.
    void remove(std::size_t which);

    constexpr std::uint32_t size() const { return m_size; }
    constexpr std::uint32_t level(std::size_t which) const { return m_levels[which]; }

    /// min(held - 1, floor(q * held)), for held > 0.
    constexpr std::uint32_t rank(std::size_t which, std::uint32_t held) const
    {
        const auto position = static_cast<std::uint32_t>(std::uint64_t{m_levels[which]} * held / whole);
        return position < held ? position : held - 1;
    }

    /// "50" or "99.9".
    std::string percentage(std::size_t which) const;

    bool operator==(const Quantiles&) const = default;

private:
    Quantiles() = default;

    std::uint32_t m_levels[maxQuantiles] = {};
    std::uint32_t m_size = 0;
};

} // namespace tidemark
