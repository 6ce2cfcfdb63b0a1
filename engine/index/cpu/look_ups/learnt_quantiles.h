#pragma once

#include "engine/core/quantiles.h"

#include <array>
#include <optional>

namespace tidemark {

/// Finds out whether a series of ranks are those of one quantile.
class LevelGuess {
public:
    void note(std::uint32_t rank, std::uint32_t held);
    /// The roundest level that fits, once many ranks in a row have. The guess then starts over.
    std::optional<std::uint32_t> take();

private:
    std::uint32_t m_least = 0;
    std::uint32_t m_greatest = Quantiles::whole;
    std::uint32_t m_fitting = 0;
};

/// The user's quantiles, followed by those that a reader keeps asking for. The index finds them all alike: on several
/// threads, and in batch passes too.
class LearntQuantiles {
public:
    explicit LearntQuantiles(const Quantiles& users) : m_users(users.size()), m_all(users) {}

    const Quantiles& all() const { return m_all; }
    /// The place in all() of one that has this rank. It counts as used.
    std::optional<std::size_t> use(std::uint32_t rank, std::uint32_t held);

    // These two return whether all() has changed.

    bool add(std::uint32_t level);
    /// Drops those that have not been used for many updates.
    bool age(std::size_t updates);

private:
    std::size_t m_users;
    Quantiles m_all;
    std::array<std::size_t, maxQuantiles> m_idle{};
};

} // namespace tidemark
