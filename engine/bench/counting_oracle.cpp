#include "engine/bench/counting_oracle.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>

namespace tidemark {
namespace {

constexpr std::uint32_t byteValues = 256;
/// Each prefix needs a kilobyte of counts. If the answers have more prefixes than this, they take several rounds.
constexpr std::uint32_t prefixesPerRound = 1U << 16;

/// Finds every answer's first byte, then every answer's second, and so on. The leading bytes that a search has found
/// are its prefix. Prefixes are numbered as they turn up, and 0 stands for all those that no search has found.
template <class Number>
class ByteSearch {
public:
    /// `counts` has the readings held after each update.
    ByteSearch(const Workload& workload, std::span<const std::uint32_t> counts, const Quantiles& quantiles)
        : m_workload(workload), m_readings(workload.readings.as<Number>()), m_width(quantiles.size()),
          m_prefixOfReading(m_readings.size(), 1)
    {
        for (const std::uint32_t held : counts) {
            for (std::size_t q = 0; q < m_width; ++q) {
                m_searches.push_back(held > 0 ? Search{0, quantiles.rank(q, held), 1} : Search{});
            }
        }
    }

    ReadingBuffer answers()
    {
        std::uint32_t first = 1;
        for (int shift = 8 * (sizeof(Number) - 1); shift >= 0; shift -= 8) {
            for (const std::uint32_t end = m_prefixes; first < end;) {
                const Round round{first, std::min(end - first, prefixesPerRound), shift};
                findByte(round);
                if (shift > 0) {
                    lengthenPrefixes(round);
                }
                first += round.prefixes;
            }
        }
        ReadingBuffer answers;
        std::ranges::transform(m_searches, answers.resize<Number>(m_searches.size()).begin(), [](const Search& search) {
            return search.prefix == 0 ? std::numeric_limits<Number>::quiet_NaN() : readingOf(search.code);
        });
        return answers;
    }

private:
    /// Larger readings have larger codes.
    using Code = std::conditional_t<widthOf<Number> == Width::Wide, std::uint64_t, std::uint32_t>;
    using Table = std::vector<std::array<std::uint32_t, byteValues>>;
    static constexpr Code zero = Code{1} << (8 * sizeof(Code) - 1);

    /// For one quantile of one update.
    struct Search {
        /// The bytes found so far. The others are 0.
        Code code = 0;
        /// The quantile's rank among the readings with that prefix.
        std::uint32_t rank = 0;
        std::uint32_t prefix = 0;
    };

    /// Consecutive prefixes of one length, and the place of the byte that follows them.
    struct Round {
        std::uint32_t first;
        std::uint32_t prefixes;
        int shift;

        bool has(std::uint32_t prefix) const { return prefix - first < prefixes; }
        std::uint32_t& cell(Table& table, std::uint32_t prefix, Code code) const
        {
            return table[prefix - first][code >> shift & 0xff];
        }
    };

    static Code codeOf(Number reading)
    {
        const Code magnitude = std::bit_cast<Code>(reading) & ~zero;
        return reading < 0 ? zero - magnitude : zero + magnitude;
    }

    static Number readingOf(Code code)
    {
        return code < zero ? -std::bit_cast<Number>(zero - code) : std::bit_cast<Number>(code - zero);
    }

    /// Plays the cycle once, and counts the readings held by their prefix and next byte. That gives one more byte to
    /// each search of the round.
    void findByte(const Round& round)
    {
        Table held(round.prefixes);
        std::vector<UpdateHeader> current(m_workload.stations);
        const auto count = [&, round](const UpdateHeader& update, int change) {
            for (std::size_t i = update.offset, end = i + update.count; i < end; ++i) {
                if (round.has(m_prefixOfReading[i])) {
                    round.cell(held, m_prefixOfReading[i], codeOf(m_readings[i])) += change;
                }
            }
        };
        const auto apply = [&](const UpdateHeader& update) {
            count(std::exchange(current[update.station], update), -1);
            count(update, 1);
        };
        std::ranges::for_each(m_workload.start, apply);
        for (std::size_t i = 0; i < m_workload.cycle.size(); ++i) {
            apply(m_workload.cycle[i]);
            for (Search& search : std::span(m_searches).subspan(i * m_width, m_width)) {
                while (round.has(search.prefix) && search.rank >= round.cell(held, search.prefix, search.code)) {
                    search.rank -= round.cell(held, search.prefix, search.code);
                    search.code += Code{1} << round.shift;
                }
            }
        }
    }

    /// Adds the byte just found to the prefixes of the round's searches, and of the readings that share them.
    void lengthenPrefixes(const Round& round)
    {
        Table longer(round.prefixes);
        for (Search& search : m_searches) {
            if (round.has(search.prefix)) {
                std::uint32_t& prefix = round.cell(longer, search.prefix, search.code);
                prefix = prefix != 0 ? prefix : m_prefixes++;
                search.prefix = prefix;
            }
        }
        for (std::size_t i = 0; std::uint32_t& prefix : m_prefixOfReading) {
            prefix = round.has(prefix) ? round.cell(longer, prefix, codeOf(m_readings[i])) : prefix;
            ++i;
        }
    }

    const Workload& m_workload;
    std::span<const Number> m_readings;
    std::size_t m_width;
    std::vector<std::uint32_t> m_prefixOfReading;
    std::vector<Search> m_searches;
    /// Prefix 1 is the empty one.
    std::uint32_t m_prefixes = 2;
};

} // namespace

Results expectedResults(const Workload& workload, const Quantiles& quantiles)
{
    Results results{{}, {}, quantiles.size()};
    std::vector<std::uint32_t> counts(workload.stations);
    for (const UpdateHeader& update : workload.start) {
        counts[update.station] = update.count;
    }
    std::uint32_t held = workload.heldAtStart();
    for (const UpdateHeader& update : workload.cycle) {
        held += update.count - std::exchange(counts[update.station], update.count);
        results.counts.push_back(held);
    }
    results.values = workload.readings.isWide() ? ByteSearch<double>(workload, results.counts, quantiles).answers()
                                                : ByteSearch<float>(workload, results.counts, quantiles).answers();
    return results;
}

} // namespace tidemark
