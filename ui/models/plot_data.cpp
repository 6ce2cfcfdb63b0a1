#include "plot_data.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

namespace tidemark {
namespace {

/// Collects the points that fall into one pixel.
class Pixel {
public:
    Pixel(const Curve& curve, qsizetype first) : m_curve(curve), m_first(first) {}

    void add(qsizetype point)
    {
        const double value = m_curve.values[point];
        m_last = point;
        if (!std::isnan(value)) {
            m_low = m_low < 0 || value < m_curve.values[m_low] ? point : m_low;
            m_high = m_high < 0 || value > m_curve.values[m_high] ? point : m_high;
        }
    }

    /// Its first and last point matter where a line leads to them from further away than the next pixel.
    void appendTo(Curve& out, Follow follow, bool withFirst, bool withLast) const
    {
        constexpr qsizetype none = -1;
        std::array kept = {withFirst ? m_first : none, follow == Follow::High ? none : m_low,
                           follow == Follow::Low ? none : m_high,
                           withLast || std::isnan(m_curve.values[m_last]) ? m_last : none};
        std::ranges::sort(kept);
        for (qsizetype before = none; const qsizetype point : kept) {
            if (std::exchange(before, point) != point) {
                out.add(m_curve.keys[point], m_curve.values[point]);
            }
        }
    }

private:
    const Curve& m_curve;
    qsizetype m_first;
    qsizetype m_last = -1;
    qsizetype m_low = -1;
    qsizetype m_high = -1;
};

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
    const double margin =
        interval.size() > 1e-30 ? interval.size() * share : std::max(std::abs(interval.upper) * 0.05, 0.5);
    return {interval.lower - margin, interval.upper + margin};
}

double longestStep(const Timeline& timeline)
{
    const std::vector<Timeline::Bucket>& buckets = timeline.buckets();
    std::vector<Duration> steps;
    steps.reserve(buckets.size());
    for (std::size_t i = 1; i < buckets.size(); ++i) {
        steps.push_back(elapsed(buckets[i - 1].last, buckets[i].last));
    }
    if (steps.empty()) {
        return 0;
    }
    const auto median = steps.begin() + (std::ssize(steps) - 1) / 2;
    std::ranges::nth_element(steps, median);
    // Updates that come in bursts would otherwise leave a gap after each.
    constexpr std::ptrdiff_t mostSilences = 20;
    const auto common = std::max(steps.end() - std::min(mostSilences, std::ssize(steps)), median);
    const double usual = toSeconds(*median);
    std::nth_element(median, common, steps.end());
    return std::max(10 * usual, 3 * toSeconds(*common));
}

Curve curveOf(const Timeline& timeline, std::size_t channel, Follow follow, bool breakAtSilence)
{
    return curveWithGaps(timeline, channel, follow, breakAtSilence ? longestStep(timeline) : HUGE_VAL);
}

Curve curveWithGaps(const Timeline& timeline, std::size_t channel, Follow follow, double silenceSeconds)
{
    const std::vector<Timeline::Bucket>& buckets = timeline.buckets();
    Curve curve;
    curve.keys.reserve(std::ssize(buckets) * (follow == Follow::Envelope ? 3 : 1) + 1);
    curve.values.reserve(curve.keys.capacity());
    for (std::size_t i = 0; i < buckets.size(); ++i) {
        const double first = keyOf(buckets[i].first);
        const double last = keyOf(buckets[i].last);
        if (i > 0 && first - keyOf(buckets[i - 1].last) > silenceSeconds) {
            curve.add(curve.keys.back(), std::nan(""));
        }
        const Timeline::Sample& sample = timeline.sample(i, channel);
        if (follow == Follow::Envelope && sample.low < sample.high) {
            curve.add(first, sample.low);
            curve.add(first, sample.high);
        }
        if (follow == Follow::Last || follow == Follow::Envelope) {
            curve.add(last, sample.last);
            continue;
        }
        curve.add(first, follow == Follow::Low ? sample.low : sample.high);
        if (std::isnan(sample.last)) {
            curve.add(last, sample.last);
        } else if (i + 1 == buckets.size() && last > first) {
            curve.add(last, curve.values.back());
        }
    }
    return curve;
}

Curve reduced(const Curve& curve, const Interval& keys, int pixels, const Drawing& drawing)
{
    const qsizetype begin = std::ranges::lower_bound(curve.keys, keys.lower) - curve.keys.begin();
    const qsizetype end = std::ranges::upper_bound(curve.keys, keys.upper) - curve.keys.begin();
    const double width = keys.size() / std::max(pixels, 1);
    Curve out;
    if (begin > 0 && begin < curve.keys.size() && curve.keys[begin] > keys.lower) {
        out.add(keys.lower, valueAt(curve, keys.lower, drawing.stepped));
    }
    for (qsizetype point = begin; point < end;) {
        const double key = curve.keys[point];
        const bool withFirst =
            point == begin || key - curve.keys[point - 1] > width || std::isnan(curve.values[point - 1]);
        const double edge = keys.lower + (std::floor((key - keys.lower) / width) + 1) * width;
        Pixel pixel(curve, point);
        do {
            pixel.add(point++);
        } while (point < end && curve.keys[point] < edge);
        pixel.appendTo(out, drawing.follow, withFirst,
                       point == end || curve.keys[point] - curve.keys[point - 1] > width);
    }
    if (end > 0 && end < curve.keys.size() && curve.keys[end - 1] < keys.upper) {
        out.add(keys.upper, valueAt(curve, keys.upper, drawing.stepped));
    }
    return out;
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
    return std::lerp(curve.values[next - 1], curve.values[next], (key - from) / (curve.keys[next] - from));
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
