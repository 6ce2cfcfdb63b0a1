#include "engine/index/cpu/look_ups/learnt_quantiles.h"

#include "engine/index/pass_limits.h"

#include <algorithm>

namespace tidemark {
namespace {

constexpr std::uint32_t ranksToLearn = 128;
constexpr std::size_t updatesToForget = std::size_t{2} * maxPassUpdates;

std::uint32_t leastLevelWith(std::uint64_t rank, std::uint32_t held)
{
    return static_cast<std::uint32_t>((rank * Quantiles::whole + held - 1) / held);
}

} // namespace

void LevelGuess::note(std::uint32_t rank, std::uint32_t held)
{
    m_least = std::max(m_least, leastLevelWith(rank, held));
    m_greatest = rank + 1 == held ? m_greatest : std::min(m_greatest, leastLevelWith(rank + 1, held) - 1);
    ++m_fitting;
    if (m_least > m_greatest) {
        *this = {};
    }
}

std::optional<std::uint32_t> LevelGuess::take()
{
    if (m_fitting < ranksToLearn) {
        return std::nullopt;
    }
    std::uint32_t step = Quantiles::whole;
    while (m_greatest / step * step < m_least) {
        step /= 10;
    }
    const std::uint32_t level = m_greatest / step * step;
    *this = {};
    return level;
}

std::optional<std::size_t> LearntQuantiles::use(std::uint32_t rank, std::uint32_t held)
{
    for (std::size_t q = 0; q < m_all.size(); ++q) {
        if (m_all.rank(q, held) == rank) {
            m_idle[q] = 0;
            return q;
        }
    }
    return std::nullopt;
}

bool LearntQuantiles::add(std::uint32_t level)
{
    if (!m_all.add(level)) {
        return false;
    }
    m_idle[m_all.size() - 1] = 0;
    return true;
}

bool LearntQuantiles::age(std::size_t updates)
{
    const std::size_t before = m_all.size();
    for (std::size_t q = before; q-- > m_users;) {
        m_idle[q] += updates;
        if (m_idle[q] > updatesToForget) {
            m_all.remove(q);
            std::shift_left(m_idle.begin() + static_cast<std::ptrdiff_t>(q), m_idle.end(), 1);
        }
    }
    return m_all.size() < before;
}

} // namespace tidemark
