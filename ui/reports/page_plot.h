#pragma once

#include <qcustomplot.h>

namespace tidemark {

inline constexpr int chartWidth = 960;

QFont pageFont(int pixels, QFont::Weight weight = QFont::Normal);

/// A plot for a file: a title and a caption above, and the legend below.
class PagePlot : public QCustomPlot {
public:
    PagePlot(const QString& title, const QString& caption, const QString& keyLabel, const QString& valueLabel);

    /// Call this after the graphs have been added.
    void placeLegend(int columns);
};

} // namespace tidemark
