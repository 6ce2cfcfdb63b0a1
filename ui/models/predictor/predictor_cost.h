#pragma once

#include "engine/history/snapshot.h"

#include <QString>

#include <deque>

namespace tidemark {

/// What an update costs. The predictor runs within the index's batches, so the two can only be timed together, and
/// compared with the index before the predictor was on.
class PredictorCost {
public:
    void update(const Snapshot& snapshot);
    QString text() const;

private:
    /// A figure holds only while these stay the same.
    struct Conditions {
        std::optional<std::size_t> version;
        /// The first version is being compiled, and the compiler competes with the index.
        bool awaitsVersion = false;
        PredictEvery every;
        /// The checks make the index find each station's median too.
        bool checks = false;
        bool onGpu = false;

        bool operator==(const Conditions&) const = default;
    };

    /// The engine's totals at one time.
    struct Mark {
        UpdateWork work;
        double seconds = 0;
        double readingsHeld = 0;
    };

    /// The means between two marks.
    struct Figure {
        double microseconds = 0;
        double batchSize = 0;
        double readingsHeld = 0;
    };

    Figure addMark(const Mark& mark);
    QString comparison(const Figure& both) const;

    std::optional<Conditions> m_conditions;
    /// The last ten or so under the present conditions, at least a second apart.
    std::deque<Mark> m_marks;
    std::optional<Figure> m_alone;
    std::optional<Figure> m_withPredictor;
};

} // namespace tidemark
