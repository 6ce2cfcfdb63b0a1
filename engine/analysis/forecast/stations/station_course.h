#pragma once

#include "engine/analysis/forecast/stations/regular_grid.h"
#include "engine/analysis/forecast/stations/station_features.h"

namespace tidemark {

/// One station's recent values, in cells of a sixth of the horizon, and how much they usually change.
class StationCourse {
public:
    static constexpr std::int64_t cellsAhead = 6;

    /// Call it for the first report, and when the time has gone back.
    void start(GridTime now, double value);
    /// Whether a change of this size is wild. Each one that is makes the next need to be twice as large.
    bool findsWild(double change);
    /// Unless `isBridged`, the gap since the last report is too long to learn from.
    void add(GridTime now, double value, bool isBridged);

    double value() const { return m_grid.value(); }
    /// The mean size of a change over a horizon.
    double scale() const { return m_scale; }
    bool knowsScale() const { return m_changes > 0; }
    /// Whether the scale is far too large for the latest values, as when the first report was absurd.
    bool hasOutlivedScale() const { return m_hasOutlivedScale; }
    /// The latest changes as a share of the usual ones.
    double liveliness() const { return m_scale > 0 ? 3 * m_lateChange / m_scale : 1; }

    /// What the daily cycle expects, above its mean: now, and two and six cells ago.
    struct Usual {
        double now = 0;
        double twoAgo = 0;
        double sixAgo = 0;
    };
    /// `perUnit` is 1 / scale().
    void describe(const Usual& usual, double perUnit, StationFeatures& features) const;

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_grid, m_cells, m_changes, m_scale, m_lateChange, m_largestChange, m_cellMean, m_shortMean, m_longMean,
                m_hasOutlivedScale);
    }

private:
    static constexpr std::size_t cellsKept = 16;

    void endCell(std::int64_t cell, double value, bool isBridged);

    RegularGrid<cellsKept> m_grid;
    std::uint64_t m_cells = 0;
    /// How many changes the scale has been learnt from.
    std::uint64_t m_changes = 0;
    double m_scale = 0;
    /// The mean size of the latest changes from cell to cell.
    double m_lateChange = 0;
    double m_largestChange = 0;
    /// Of the reports within about a cell, and of about 12 and 120 cells.
    double m_cellMean = 0;
    double m_shortMean = 0;
    double m_longMean = 0;
    bool m_hasOutlivedScale = false;
};

} // namespace tidemark
