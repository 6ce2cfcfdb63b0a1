#pragma once

#include "engine/history/snapshot.h"

#include <QColor>

class QFontMetrics;

namespace tidemark {

class PlotCanvas;

/// Points at the selected stations' medians on a plot's value axis, from its right edge.
class StationMarks {
public:
    /// It must last for as long as the canvas is drawn.
    explicit StationMarks(PlotCanvas& canvas);

    void update(const Snapshot& snapshot);

private:
    /// Places among the selected, and medians.
    std::vector<std::pair<std::size_t, float>> m_marks;
};

/// Short enough for a legend.
QString legendName(const std::string& station, const QFontMetrics& metrics);

} // namespace tidemark
