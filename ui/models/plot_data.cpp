#include "ui/models/plot_data.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

namespace tidemark {
namespace {

/// Fills a curve whose greatest size is known. Appending to a QList takes several times as long.
class CurveWriter {
public:
    explicit CurveWriter(qsizetype mostPoints)
    {
        m_curve.keys.resize(mostPoints);
        m_curve.values.resize(mostPoints);
        m_keys = m_curve.keys.data();
        m_values = m_curve.values.data();
    }

    void add(double key, double value)
    {
        m_keys[m_size] = key;
        m_values[m_size++] = value;
    }

    Curve finish()
    {
        m_curve.keys.resize(m_size);
        m_curve.values.resize(m_size);
        return std::move(m_curve);
    }

private:
    Curve m_curve;
    double* m_keys;
    double* m_values;
    qsizetype m_size = 0;
};

/// Adds the extremes of the points from `first` to `last`, which share a pixel. The first and last point are added too
/// if a line reaches them from more than a pixel away, or if they border a gap.
void addPixel(CurveWriter& out, const Curve& curve, qsizetype first, qsizetype last, Follow follow, double width)
{
    const std::span keys(curve.keys);
    const std::span values(curve.values);
    constexpr qsizetype none = -1;
    qsizetype low = none;
    qsizetype high = none;
    double lowest = HUGE_VAL;
    double highest = -HUGE_VAL;
    for (qsizetype point = first; point <= last; ++point) {
        low = values[point] < lowest ? point : low;
        high = values[point] > highest ? point : high;
        lowest = std::min(lowest, values[point]);
        highest = std::max(highest, values[point]);
    }
    low = follow == Follow::High ? high : low;
    high = follow == Follow::Low ? low : high;
    const bool withFirst = first == 0 || keys[first] - keys[first - 1] > width || std::isnan(values[first - 1]);
    const bool withLast =
        last + 1 == std::ssize(keys) || keys[last + 1] - keys[last] > width || std::isnan(values[last]);
    qsizetype before = none;
    for (const qsizetype point :
         {withFirst ? first : none, std::min(low, high), std::max(low, high), withLast ? last : none}) {
        if (point > before) {
            out.add(keys[point], values[point]);
            before = point;
        }
    }
}

} // namespace

void widen(std::optional<Interval>& interval, double value)
{
    if (!std::isnan(value)) {
        interval = interval ? Interval{std::min(interval->lower, value), std::max(interval->upper, value)}
                            : Interval{value, value};
    }
}

Interval padded(const Interval& interval, double share)
{
    constexpr double furthest = 1e249; // An axis ignores a range that reaches or spans 1e250.
    const Interval shown{std::clamp(interval.lower, -furthest, furthest),
                         std::clamp(interval.upper, -furthest, furthest)};
    const bool spread = shown.size() > std::max(1e-200, std::abs(shown.upper) * 1e-15);
    const double margin = spread ? shown.size() * share : std::max(std::abs(shown.upper) * 0.05, 0.5);
    return {shown.lower - margin, shown.upper + margin};
}

double silenceThreshold(const Timeline& timeline)
{
    const std::vector<Timeline::Bucket>& buckets = timeline.buckets();
    std::vector<double> intervals;
    intervals.reserve(buckets.size());
    for (std::size_t i = 1; i < buckets.size(); ++i) {
        intervals.push_back(keyOf(buckets[i].last) - keyOf(buckets[i - 1].last));
    }
    if (intervals.empty()) {
        return 0;
    }
    const auto median = intervals.begin() + (std::ssize(intervals) - 1) / 2;
    std::ranges::nth_element(intervals, median);
    // Updates that come in bursts would otherwise leave a gap after each.
    constexpr std::ptrdiff_t mostSilences = 20;
    const auto common = std::max(intervals.end() - std::min(mostSilences, std::ssize(intervals)), median);
    const double usual = *median;
    std::nth_element(median, common, intervals.end());
    return std::max(10 * usual, 3 * *common);
}

std::vector<Interval> silencesOf(const Timeline& timeline)
{
    const std::vector<Timeline::Bucket>& buckets = timeline.buckets();
    const double longest = silenceThreshold(timeline);
    std::vector<Interval> silences;
    for (std::size_t i = 1; i < buckets.size(); ++i) {
        if (const Interval between{keyOf(buckets[i - 1].last), keyOf(buckets[i].first)}; between.size() > longest) {
            silences.push_back(between);
        }
    }
    return silences;
}

Curve curveOf(const Timeline& timeline, std::size_t channel, Follow follow, bool breakAtSilence)
{
    return curveWithGaps(timeline, channel, follow, breakAtSilence ? silenceThreshold(timeline) : HUGE_VAL);
}

Curve curveWithGaps(const Timeline& timeline, std::size_t channel, Follow follow, double silenceSeconds)
{
    const std::vector<Timeline::Bucket>& buckets = timeline.buckets();
    CurveWriter curve(std::ssize(buckets) * (follow == Follow::Envelope ? 4 : 3));
    double before = HUGE_VAL;
    double lastKey = 0;
    for (std::size_t i = 0; i < buckets.size(); ++i) {
        const double first = keyOf(buckets[i].first);
        const double last = keyOf(buckets[i].last);
        if (first - std::exchange(before, last) > silenceSeconds) {
            curve.add(lastKey, std::nan(""));
        }
        const Timeline::Sample& sample = timeline.sample(i, channel);
        if (follow == Follow::Envelope && sample.low < sample.high) {
            curve.add(first, sample.low);
            curve.add(first, sample.high);
        }
        lastKey = last;
        if (follow == Follow::Last || follow == Follow::Envelope) {
            curve.add(last, sample.last);
            continue;
        }
        const double extreme = follow == Follow::Low ? sample.low : sample.high;
        curve.add(first, extreme);
        if (std::isnan(sample.last) || (i + 1 == buckets.size() && last > first)) {
            curve.add(last, std::isnan(sample.last) ? sample.last : extreme);
        } else {
            lastKey = first;
        }
    }
    return curve.finish();
}

Curve reduced(const Curve& curve, const Interval& keys, int pixels, const Drawing& drawing)
{
    const qsizetype begin = std::ranges::lower_bound(curve.keys, keys.lower) - curve.keys.begin();
    const qsizetype end = std::ranges::upper_bound(curve.keys, keys.upper) - curve.keys.begin();
    const double width = keys.size() / std::max(pixels, 1);
    CurveWriter out(end - begin + 2);
    if (begin > 0 && begin < curve.keys.size() && curve.keys[begin] > keys.lower) {
        out.add(keys.lower, valueAt(curve, keys.lower, drawing.stepped));
    }
    for (qsizetype point = begin; point < end;) {
        const qsizetype first = point++;
        const double edge = keys.lower + (std::floor((curve.keys[first] - keys.lower) / width) + 1) * width;
        while (point < end && curve.keys[point] < edge) {
            ++point;
        }
        addPixel(out, curve, first, point - 1, drawing.follow, width);
    }
    if (end > 0 && end < curve.keys.size() && curve.keys[end - 1] < keys.upper) {
        out.add(keys.upper, valueAt(curve, keys.upper, drawing.stepped));
    }
    return out.finish();
}

double valueAt(const Curve& curve, double key, bool stepped)
{
    const qsizetype next = std::ranges::upper_bound(curve.keys, key) - curve.keys.begin();
    if (next == 0 || (next == curve.keys.size() && key > curve.keys.back())) {
        return NAN;
    }
    const double from = curve.keys[next - 1];
    if (stepped || key == from) {
        return curve.values[next - 1];
    }
    const double rise = curve.values[next] - curve.values[next - 1]; // std::lerp would not pass a NaN on.
    return curve.values[next - 1] + rise * (key - from) / (curve.keys[next] - from);
}

QuantileShapes shapesOf(const Quantiles& quantiles)
{
    std::deque<std::size_t> left(quantiles.size());
    std::iota(left.begin(), left.end(), 0);
    std::ranges::sort(left, {}, [&](std::size_t which) { return quantiles.level(which); });

    QuantileShapes shapes;
    constexpr std::uint32_t median = Quantiles::whole / 2;
    while (!left.empty() && quantiles.level(left.front()) < median && quantiles.level(left.back()) > median) {
        shapes.bands.push_back({left.front(), left.back()});
        left.pop_front();
        left.pop_back();
    }
    shapes.lines.assign(left.begin(), left.end());
    return shapes;
}

} // namespace tidemark
