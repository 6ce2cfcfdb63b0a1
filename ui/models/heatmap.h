#pragma once

#include "engine/history/waterfall.h"
#include "ui/models/plot_data.h"

namespace tidemark {

/// The cells of a waterfall as they are drawn: columns are times, and rows count upwards.
struct Heatmap {
    Interval keys;
    Interval values;
    int columns = 0;
    int rows = 0;
    /// Column by column. NaN where there is nothing.
    std::vector<float> cells = {};
    /// What the colours span.
    Interval scale = {};

    float cell(int column, int row) const { return cells[static_cast<std::size_t>(column) * rows + row]; }
    /// NaN outside.
    float at(double key, double value) const;
};

/// Fills a grid with the share of the readings, in percent, that lies in each row. `ranks` has a channel for each of
/// some evenly spaced ranks. It is only looked at now and then, so it cannot tell the silences itself.
Heatmap densityOf(const Timeline& ranks, const std::vector<Interval>& silences, Heatmap grid);

/// Fills a grid whose values are readings' numbers, from 1. Of the readings in a cell it takes the one that is furthest
/// from what is usual in its row, so that a spike shows. It makes no more rows than there is data for.
Heatmap heatmapOf(const Waterfall& waterfall, Heatmap grid);

} // namespace tidemark
