#pragma once

#include "engine/core/quantiles.h"
#include "engine/history/timeline.h"

#include <QList>

namespace tidemark {

struct Interval {
    double lower = 0;
    double upper = 0;

    double size() const { return upper - lower; }
    bool contains(double value) const { return value >= lower && value <= upper; }
    bool operator==(const Interval&) const = default;
};

/// Extends the interval to include a value, unless that is NaN.
void widen(std::optional<Interval>& interval, double value);
/// Adds this share of the interval's size at each end. The result never has size 0.
Interval padded(const Interval& interval, double share);

/// Points in order of their keys. A NaN value is a gap.
struct Curve {
    QList<double> keys;
    QList<double> values;

    void add(double key, double value)
    {
        keys << key;
        values << value;
    }
};

/// A time as a plot's key, in Unix seconds.
inline double keyOf(Time time)
{
    return std::chrono::duration<double>(time.time_since_epoch()).count();
}

/// Which of a bucket's values a curve follows. Envelope passes through all of them, so that it shows every spike.
enum class Follow { Low, High, Last, Envelope };

/// The longest time between two buckets, in seconds, that is not a silence. It is ten times their median spacing, or
/// more if long pauses are common.
double silenceThreshold(const Timeline& timeline);

std::vector<Interval> silencesOf(const Timeline& timeline);

/// With `breakAtSilence`, the curve has a gap at each silence.
Curve curveOf(const Timeline& timeline, std::size_t channel, Follow follow, bool breakAtSilence = false);
/// The curve has a gap wherever two buckets are more than `silenceSeconds` apart.
Curve curveWithGaps(const Timeline& timeline, std::size_t channel, Follow follow, double silenceSeconds);

/// How a curve is drawn.
struct Drawing {
    /// Low and High keep one extreme of each pixel, as the edges of a band need; the others keep both.
    Follow follow = Follow::Envelope;
    /// Whether a value holds until the next point.
    bool stepped = false;
};

/// The part of the curve within `keys`, thinned to a few points for each pixel. No extreme is lost.
Curve reduced(const Curve& curve, const Interval& keys, int pixels, const Drawing& drawing);
/// Returns NaN in a gap and outside the curve.
double valueAt(const Curve& curve, double key, bool stepped);

/// How the quantiles are drawn, by their positions in the user's list.
struct QuantileShapes {
    struct Band {
        std::size_t lower = 0;
        std::size_t upper = 0;
    };

    /// Widest first. Each pairs a quantile below the median with one above.
    std::vector<Band> bands;
    /// The median, and any that have no partner.
    std::vector<std::size_t> lines;
};

QuantileShapes shapesOf(const Quantiles& quantiles);

} // namespace tidemark
