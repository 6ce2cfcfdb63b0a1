#include "engine/index/cpu/rank_slices.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

/// In the unit that Workers defines: the cost of following an update that does not change the slice.
constexpr std::size_t followCost = 8;

} // namespace

template <class Key>
RankSlices<Key>::RankSlices(const Quantiles& quantiles, Workers workers)
    : m_quantiles(quantiles), m_workers(std::move(workers)), m_followers(quantiles.size())
{
}

template <class Key>
void RankSlices<Key>::setQuantiles(const Quantiles& quantiles)
{
    m_quantiles = quantiles;
    m_followers.resize(std::max<std::size_t>(m_followers.size(), quantiles.size()));
}

template <class Key>
void RankSlices<Key>::reserve(std::size_t held, Footprint& footprint)
{
    for (Follower& follower : std::span(m_followers).first(m_quantiles.size())) {
        follower.slice.reserve(held, footprint);
    }
}

template <class Key>
void RankSlices<Key>::centre(std::span<const Key> keys, std::size_t foldCost)
{
    const auto held = static_cast<std::uint32_t>(keys.size());
    const std::size_t moveBudget = foldCost * movesPerCost / m_quantiles.size();
    m_workers.forEach(m_quantiles.size(), foldCost / 2,
                      [&](std::size_t q) { m_followers[q].slice.centre(keys, rankOf(q, held), moveBudget); });
}

template <class Key>
auto RankSlices<Key>::follow(const IndexWork& work, std::span<const Change<Key>> changes) -> Outcome
{
    const std::size_t width = m_quantiles.size();
    const std::size_t expected = m_costEach * changes.size();
    m_workers.forEach(width, expected, [&](std::size_t q) { followOne(q, work, changes); });

    std::size_t answered = changes.size();
    std::size_t cost = 0;
    std::size_t longest = 0;
    for (const Follower& follower : std::span(m_followers).first(m_quantiles.size())) {
        answered = std::min(answered, follower.answered);
        cost += follower.cost;
        longest = std::max(longest, follower.cost);
    }
    for (std::size_t i = 0; i < answered; ++i) {
        for (std::size_t q = 0; q < width; ++q) {
            work.values<NumberOf<Key>>()[i * width + q] = valueOf(keyOf<Key>(m_followers[q].answers[i], 0));
        }
    }
    m_costEach = cost / changes.size();
    return {answered, m_workers.isParallel(expected) ? std::max(longest, m_workers.duration(cost)) : cost};
}

template <class Key>
void RankSlices<Key>::followOne(std::size_t quantile, const IndexWork& work, std::span<const Change<Key>> changes)
{
    Follower& follower = m_followers[quantile];
    follower.answers.resize(std::max(follower.answers.size(), changes.size()));
    const std::size_t movedBefore = follower.slice.moved();
    std::size_t i = 0;
    for (; i < changes.size(); ++i) {
        if (i + prefetchAhead < changes.size()) {
            follower.slice.prefetch(changes[i + prefetchAhead]);
        }
        const std::optional<ValueKey> answer = follower.slice.follow(changes[i], rankOf(quantile, work.heldAfter[i]));
        if (!answer) {
            break;
        }
        follower.answers[i] = *answer;
    }
    follower.answered = i;
    follower.cost = i * followCost + (follower.slice.moved() - movedBefore) / movesPerCost;
}

template <class Key>
std::uint32_t RankSlices<Key>::rankOf(std::size_t quantile, std::uint32_t held) const
{
    return held == 0 ? 0 : m_quantiles.rank(quantile, held);
}

template class RankSlices<EntryKey>;
template class RankSlices<WideKey>;

} // namespace tidemark
