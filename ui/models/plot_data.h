#pragma once

#include "quantiles.h"
#include "timeline.h"

#include <QList>

namespace tidemark {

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

/// Unix seconds.
inline double keyOf(Time time)
{
    return toSeconds(time.time_since_epoch());
}

/// Which of a bucket's values a curve follows. Envelope passes through all of them, so that it shows every spike.
enum class Follow { Low, High, Last, Envelope };

/// With `breakAtSilence`, a silence ten times longer than usual is a gap.
Curve curveOf(const Timeline& timeline, std::size_t channel, Follow follow, bool breakAtSilence = false);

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
