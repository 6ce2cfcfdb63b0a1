#include "ui/models/heatmap.h"

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

int cellOf(double coordinate, const Interval& interval, int cells)
{
    return static_cast<int>(std::clamp(std::floor((coordinate - interval.lower) / interval.size() * cells), -1.0,
                                       static_cast<double>(cells)));
}

/// Calls `visit(bucket, firstColumn, lastColumn)` for each bucket in view. A bucket extends to the next one, unless
/// more than `longest` seconds lie between them.
void forEachBucket(const Timeline& timeline, const Heatmap& grid, double longest, const auto& visit)
{
    const std::vector<Timeline::Bucket>& buckets = timeline.buckets();
    const auto columnOf = [&](Time time) { return cellOf(keyOf(time), grid.keys, grid.columns); };
    for (std::size_t i = 0; i < buckets.size(); ++i) {
        const bool lasts =
            i + 1 < buckets.size() && toSeconds(elapsed(buckets[i].last, buckets[i + 1].first)) <= longest;
        if (keyOf(buckets[i].first) > grid.keys.upper) {
            return;
        }
        constexpr int narrowest = 3; // A bucket before a silence must not vanish.
        const int first = std::min(columnOf(buckets[i].first), grid.columns - (lasts ? 1 : narrowest));
        const int end = lasts ? columnOf(buckets[i + 1].first) - 1 : (first < 0 ? first : first + narrowest - 1);
        const int last = std::min(std::max(columnOf(buckets[i].last), end), grid.columns - 1);
        if (last >= 0) {
            visit(i, std::max(first, 0), last);
        }
    }
}

/// Calls `merge(cell, row)` for each cell of these columns.
void mergeInto(Heatmap& heatmap, int first, int last, const auto& merge)
{
    for (int column = first; column <= last; ++column) {
        double* const cells = &heatmap.cells[static_cast<std::size_t>(column) * heatmap.rows];
        for (int row = 0; row < heatmap.rows; ++row) {
            merge(cells[row], row);
        }
    }
}

/// The range of the colours. It leaves out the lowest and highest 1% of the cells, so that one spike does not flatten
/// the rest.
Interval scaleOf(const std::vector<double>& cells)
{
    constexpr std::size_t mostLookedAt = 2000;
    std::vector<double> some;
    for (std::size_t i = 0; i < cells.size(); i += (cells.size() / mostLookedAt) | 1) {
        if (!std::isnan(cells[i])) {
            some.push_back(cells[i]);
        }
    }
    std::ranges::sort(some);
    return some.empty() ? Interval{0, 1} : Interval{some[some.size() / 100], some[some.size() - 1 - some.size() / 100]};
}

/// Fills `shares` with the percentage of a bucket's readings in each row, assuming an even spread between neighbouring
/// ranks.
void spreadOverRows(const Timeline& ranks, std::size_t bucket, const Heatmap& grid, std::vector<double>& shares)
{
    std::ranges::fill(shares, 0);
    const auto place = [&](double value) { return (value - grid.values.lower) / grid.values.size() * grid.rows; };
    const double share = 100.0 / static_cast<double>(ranks.channels() - 1);
    for (std::size_t rank = 1; rank < ranks.channels() && !std::isnan(ranks.sample(bucket, rank).last); ++rank) {
        const double from = place(ranks.sample(bucket, rank - 1).last);
        const double to = place(ranks.sample(bucket, rank).last);
        for (auto row = static_cast<int>(std::clamp<double>(from, 0, grid.rows)); row < grid.rows && row <= to; ++row) {
            const double part = to > from ? (std::min(to, row + 1.0) - std::max<double>(from, row)) / (to - from) : 1;
            shares[row] += share * part;
        }
    }
    constexpr double leastShare = 1e-3;
    for (const double extreme : {ranks.sample(bucket, 0).low, ranks.sample(bucket, ranks.channels() - 1).high}) {
        if (const double row = place(extreme); row >= 0 && row < grid.rows) {
            shares[static_cast<std::size_t>(row)] = std::max(shares[static_cast<std::size_t>(row)], leastShare);
        }
    }
}

} // namespace

double Heatmap::at(double key, double value) const
{
    const int column = cellOf(key, keys, columns);
    const int row = cellOf(value, values, rows);
    return !cells.empty() && column >= 0 && column < columns && row >= 0 && row < rows ? cell(column, row) : NAN;
}

Heatmap densityOf(const Timeline& ranks, const std::vector<Interval>& silences, Heatmap grid)
{
    grid.cells.assign(static_cast<std::size_t>(grid.columns) * grid.rows, NAN);
    std::vector<double> shares(grid.rows);
    forEachBucket(ranks, grid, HUGE_VAL, [&](std::size_t bucket, int first, int last) {
        spreadOverRows(ranks, bucket, grid, shares);
        mergeInto(grid, first, last, [&](double& cell, int row) {
            cell = shares[row] > 0 && (std::isnan(cell) || shares[row] > cell) ? shares[row] : cell;
        });
    });
    for (const Interval& silence : silences) {
        mergeInto(grid, cellOf(silence.lower, grid.keys, grid.columns) + 1,
                  cellOf(silence.upper, grid.keys, grid.columns) - 1, [](double& cell, int /*row*/) { cell = NAN; });
    }
    grid.scale = {0, scaleOf(grid.cells).upper};
    return grid;
}

Heatmap heatmapOf(const Waterfall& waterfall, Heatmap grid)
{
    const Timeline& timeline = waterfall.cells();
    const auto stride = static_cast<double>(waterfall.stride());
    const auto channelAt = [&](double number) {
        return std::clamp((number - 0.5) / stride, 0.0, static_cast<double>(timeline.channels()));
    };
    const auto lowest = static_cast<std::size_t>(channelAt(grid.values.lower));
    const std::size_t channels = static_cast<std::size_t>(std::ceil(channelAt(grid.values.upper))) - lowest;
    const std::size_t joined = std::max<std::size_t>((channels + grid.rows - 1) / grid.rows, 1);
    grid.rows = static_cast<int>((channels + joined - 1) / joined);
    grid.values.lower = static_cast<double>(lowest) * stride + 0.5;
    grid.values.upper = grid.values.lower + static_cast<double>(joined) * grid.rows * stride;
    grid.cells.assign(static_cast<std::size_t>(grid.columns) * grid.rows, NAN);
    if (grid.rows == 0) {
        return grid;
    }

    const double longest = silenceThreshold(timeline);
    std::vector<double> rowMeans(grid.rows);
    std::vector<double> counts(grid.rows);
    forEachBucket(timeline, grid, longest, [&](std::size_t bucket, int /*first*/, int /*last*/) {
        for (int row = 0; row < grid.rows; ++row) {
            if (const double value = timeline.sample(bucket, lowest + row * joined).last; !std::isnan(value)) {
                rowMeans[row] += (value - rowMeans[row]) / ++counts[row];
            }
        }
    });
    const auto keepFurthest = [&](double& cell, double value, std::size_t row) {
        cell = std::isnan(cell) || std::abs(value - rowMeans[row]) > std::abs(cell - rowMeans[row]) ? value : cell;
    };
    std::vector<double> furthest(grid.rows);
    forEachBucket(timeline, grid, longest, [&](std::size_t bucket, int first, int last) {
        std::ranges::fill(furthest, NAN);
        for (std::size_t channel = 0; channel < channels; ++channel) {
            const Timeline::Sample& sample = timeline.sample(bucket, lowest + channel);
            keepFurthest(furthest[channel / joined], sample.low, channel / joined);
            keepFurthest(furthest[channel / joined], sample.high, channel / joined);
        }
        mergeInto(grid, first, last, [&](double& cell, int row) { keepFurthest(cell, furthest[row], row); });
    });
    grid.scale = padded(scaleOf(grid.cells), 0);
    return grid;
}

} // namespace tidemark
