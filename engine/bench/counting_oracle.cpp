#include "engine/bench/counting_oracle.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace tidemark {
namespace {

constexpr std::uint32_t signBit = 0x8000'0000U;

constexpr std::uint32_t byteValues = 256;
constexpr int valueBytes = 4;
/// Each prefix needs a kilobyte of counts. If the answers have more prefixes than this, they take several rounds.
constexpr std::uint32_t prefixesPerRound = 1U << 16;

/// Larger floats get larger numbers.
std::uint32_t numberOf(float value)
{
    const std::uint32_t magnitude = std::bit_cast<std::uint32_t>(value) & ~signBit;
    return value < 0 ? signBit - magnitude : signBit + magnitude;
}

float floatOf(std::uint32_t number)
{
    return number < signBit ? -std::bit_cast<float>(signBit - number) : std::bit_cast<float>(number - signBit);
}

/// The search for one quantile of one update.
struct Search {
    /// The leading bytes found so far. The other bytes are 0.
    std::uint32_t number = 0;
    /// The quantile's rank among the readings that start with those bytes.
    std::uint32_t rank = 0;
    std::uint32_t prefix = 0;
};

/// The leading bytes that the searches have found, as a tree whose nodes are numbered level by level. Prefix 0 stands
/// for every prefix that no search has found.
class Prefixes {
public:
    using Table = std::vector<std::array<std::uint32_t, byteValues>>;

    std::uint32_t find(std::uint32_t number, int bytes) const
    {
        std::uint32_t prefix = 1;
        for (int level = 0; level < bytes; ++level) {
            prefix = m_longer[level][prefix][byteOf(number, level)];
        }
        return prefix;
    }

    /// Adds the byte that the search has just found.
    void extend(Search& search, int level)
    {
        m_longer[level].resize(m_counts[level]);
        std::uint32_t& longer = m_longer[level][search.prefix][byteOf(search.number, level)];
        longer = longer != 0 ? longer : m_counts[level + 1]++;
        search.prefix = longer;
    }

    std::uint32_t count(int bytes) const { return m_counts[bytes]; }

    static int shiftOf(int level) { return 8 * (valueBytes - 1 - level); }
    static std::uint32_t byteOf(std::uint32_t number, int level) { return number >> shiftOf(level) & 0xff; }

private:
    std::array<Table, valueBytes - 1> m_longer = {Table(2), Table(1), Table(1)};
    std::array<std::uint32_t, valueBytes> m_counts = {2, 1, 1, 1};
};

/// Plays the cycle once. For each prefix of this round, from `first` on, it counts the readings held by their next
/// byte. That gives one more byte to every search with such a prefix.
template <int Level>
void playRound(const Workload& workload, const Results& results, const Prefixes& prefixes, std::uint32_t first,
               std::span<Search> searches)
{
    const std::uint32_t others = std::min(prefixes.count(Level) - first, prefixesPerRound);
    Prefixes::Table held(others + 1);
    std::vector<std::span<const float>> current(workload.stations);
    const auto count = [&](std::span<const float> readings, int change) {
        for (const float reading : readings) {
            const std::uint32_t number = numberOf(reading);
            held[std::min(prefixes.find(number, Level) - first, others)][Prefixes::byteOf(number, Level)] += change;
        }
    };
    const auto apply = [&](const UpdateHeader& update) {
        count(current[update.station], -1);
        current[update.station] = workload.batch({}).readingsOf(update);
        count(current[update.station], 1);
    };
    std::ranges::for_each(workload.start, apply);
    for (std::size_t i = 0; i < workload.cycle.size(); ++i) {
        apply(workload.cycle[i]);
        for (Search& search : searches.subspan(i * results.width, results.counts[i] > 0 ? results.width : 0)) {
            if (const std::uint32_t row = search.prefix - first; row < others) {
                std::uint32_t byte = 0;
                for (; search.rank >= held[row][byte]; ++byte) {
                    search.rank -= held[row][byte];
                }
                search.number |= byte << Prefixes::shiftOf(Level);
            }
        }
    }
}

template <int Level>
void findByte(const Workload& workload, const Results& results, Prefixes& prefixes, std::span<Search> searches)
{
    for (std::uint32_t first = 1; first < prefixes.count(Level); first += prefixesPerRound) {
        playRound<Level>(workload, results, prefixes, first, searches);
    }
    if constexpr (Level + 1 < valueBytes) {
        std::ranges::for_each(searches, [&](Search& search) { prefixes.extend(search, Level); });
    }
}

} // namespace

Results expectedResults(const Workload& workload, const Quantiles& quantiles)
{
    Results results{{}, {}, quantiles.size()};
    std::vector<Search> searches;
    std::vector<std::uint32_t> counts(workload.stations);
    for (const UpdateHeader& update : workload.start) {
        counts[update.station] = update.count;
    }
    std::uint32_t held = workload.heldAtStart();
    for (const UpdateHeader& update : workload.cycle) {
        held += update.count - counts[update.station];
        counts[update.station] = update.count;
        results.counts.push_back(held);
        for (std::size_t q = 0; q < quantiles.size(); ++q) {
            searches.push_back({0, quantiles.rank(q, held), 1});
        }
    }

    Prefixes prefixes;
    findByte<0>(workload, results, prefixes, searches);
    findByte<1>(workload, results, prefixes, searches);
    findByte<2>(workload, results, prefixes, searches);
    findByte<3>(workload, results, prefixes, searches);
    for (std::size_t i = 0; i < searches.size(); ++i) {
        results.values.add(results.counts[i / results.width] > 0 ? floatOf(searches[i].number)
                                                                 : std::numeric_limits<float>::quiet_NaN());
    }
    return results;
}

} // namespace tidemark
