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
    /// Stored column by column. A cell without data is NaN.
    std::vector<double> cells = {};
    /// The range of values that the colours span.
    Interval scale = {};

    double cell(int column, int row) const { return cells[static_cast<std::size_t>(column) * rows + row]; }
    /// Returns NaN outside the grid.
    double at(double key, double value) const;
};

/// Fills a grid with the percentage of the readings that lies in each row. `ranks` has a channel for each of some
/// evenly spaced ranks. It is sampled too rarely to show silences, so they are passed in.
Heatmap densityOf(const Timeline& ranks, const std::vector<Interval>& silences, Heatmap grid);

/// Fills a grid whose value axis is the reading's number, from 1. A cell takes the reading that is furthest from its
/// row's mean, so that a spike shows. The result has no more rows than there is data for.
Heatmap heatmapOf(const Waterfall& waterfall, Heatmap grid);

} // namespace tidemark
