#include "engine/analysis/forecast/stations/station_course.h"

#include "engine/analysis/running_mean.h"

namespace tidemark {

void StationCourse::start(GridTime now, double value)
{
    m_grid.start(now, value);
    m_cellMean = value;
    if (m_cells == 0) {
        m_shortMean = m_longMean = value;
    }
}

bool StationCourse::findsWild(double change)
{
    constexpr double largestChangesAllowed = 10;
    const bool isWild =
        m_changes >= cellsAhead && m_largestChange > 0 && change > largestChangesAllowed * m_largestChange;
    m_largestChange *= isWild ? 2 : 1;
    return isWild;
}

void StationCourse::add(GridTime now, double value, bool isBridged)
{
    const GridTime before = m_grid.now();
    const double gap = static_cast<double>(now.step - before.step) + (now.share - before.share);
    updateMean(m_cellMean, value, std::min(gap, 1.0));
    m_grid.advance(now, value, [&](std::int64_t cell, double atEnd) { endCell(cell, atEnd, isBridged); });
}

void StationCourse::endCell(std::int64_t cell, double value, bool isBridged)
{
    constexpr std::uint64_t shortLookback = 12;
    constexpr std::uint64_t longLookback = 120;
    constexpr std::uint64_t scaleLookback = 200;
    constexpr double lateLookback = 8;
    constexpr double shareOfLargestKept = 0.999;
    ++m_cells;
    updateMean(m_shortMean, value, evenWeightOf(m_cells, shortLookback));
    updateMean(m_longMean, value, evenWeightOf(m_cells, longLookback));
    if (!isBridged) {
        return;
    }
    updateMean(m_lateChange, std::abs(value - m_grid.at(cell - 1)), 1 / lateLookback);
    if (m_cells >= cellsAhead / 2) {
        const double change = std::abs(value - m_grid.at(cell - cellsAhead));
        updateMean(m_scale, change, evenWeightOf(++m_changes, scaleLookback));
        m_largestChange = std::max(shareOfLargestKept * m_largestChange, change);
    }
    if (m_cells % cellsKept == 0) {
        double furthest = 0;
        for (std::int64_t back = 1; back < std::int64_t{cellsKept}; ++back) {
            furthest = std::max(furthest, std::abs(value - m_grid.at(cell - back)));
        }
        // Later leaps are taken out, so only a young station can have learnt from an absurd value.
        m_hasOutlivedScale = m_changes < scaleLookback / 4 && furthest > 0 && 10 * furthest < m_scale;
    }
}

void StationCourse::describe(const Usual& usual, double perUnit, StationFeatures& features) const
{
    const auto over = [this](std::int64_t cells) { return value() - m_grid.ago(cells); };
    features.set(Input::Over1, over(1) * perUnit);
    features.set(Input::Over3, over(3) * perUnit);
    features.set(Input::Over12, over(12) * perUnit);
    features.set(Input::UnusualOver2, (over(2) - (usual.now - usual.twoAgo)) * perUnit);
    features.set(Input::UnusualOver6, (over(6) - (usual.now - usual.sixAgo)) * perUnit);
    features.set(Input::WithinCell, (value() - m_cellMean) * perUnit);
    features.set(Input::FromShortMean, (value() - m_shortMean) * perUnit);
    features.set(Input::FromLongMean, (value() - usual.now - m_longMean) * perUnit);
    features.set(Input::SizeOfFromLongMean, static_cast<double>(std::abs(features[Input::FromLongMean])));
    features.set(Input::One, 1);
}

} // namespace tidemark
