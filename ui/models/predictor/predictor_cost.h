#pragma once

#include "engine/history/snapshot.h"

#include <QString>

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
        bool hasPredictor = false;
        PredictEvery every;
        /// The checks make the index find each station's median too.
        bool checks = false;
        bool onGpu = false;

        bool operator==(const Conditions&) const = default;
    };

    /// The means over a second or more.
    struct Figure {
        double microseconds = 0;
        double batchSize = 0;
        double readingsHeld = 0;
    };

    QString comparison(const Figure& both) const;

    std::optional<Conditions> m_conditions;
    UpdateWork m_workAtStart;
    double m_startSeconds = 0;
    std::optional<Figure> m_alone;
    std::optional<Figure> m_withPredictor;
};

} // namespace tidemark
