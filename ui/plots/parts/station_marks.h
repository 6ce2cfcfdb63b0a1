#pragma once

#include "engine/history/snapshot.h"

#include <QString>

class QFontMetrics;

namespace tidemark {

class PlotCanvas;

/// Marks the selected stations' medians along the right edge of a plot.
class StationMarks {
public:
    /// This object must exist for as long as the canvas is painted.
    explicit StationMarks(PlotCanvas& canvas);

    void update(const Snapshot& snapshot);

private:
    /// Each selected station's place, which gives its colour, and its median.
    std::vector<std::pair<std::size_t, float>> m_marks;
};

/// The station's name, shortened to fit a legend.
QString legendName(const std::string& station, const QFontMetrics& metrics);

} // namespace tidemark
