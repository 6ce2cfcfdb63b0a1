#pragma once

#include "engine/bench/channels/workload_series.h"
#include "engine/bench/measure.h"

namespace tidemark {

/// What is known of the whole job beside its Measurement.
struct WholeJob {
    std::size_t producers = 0;
    /// The latencies were measured at this rate, in updates a second.
    double pacedRate = 0;
    /// The mean size of the engine's batches at full speed.
    std::size_t batchSize = 0;
    /// Over the whole run. Each lost update also counts as a wrong answer.
    std::uint64_t sent = 0;
    std::uint64_t lost = 0;
    std::uint64_t alerts = 0;
    std::uint32_t channels = 1;
    bool predicted = false;
    /// Empty unless the predictor was wanted and could not run.
    std::string whyNoPredictor = {};
};

/// Eight producers write the workload into shared-memory rings, and an engine reads them with median.cu, the forecast
/// and the checks. The rate is at full speed, until the last update has left the last stage. The latencies are from an
/// update's arrival until it has done so, at the standard rate, or at a lower one if the engine cannot follow that.
/// Series are read as variables in groups, and without the predictor, which would take each channel out of their
/// shared index.
std::pair<Measurement, WholeJob> measureWholeJob(const Workload& workload, const Quantiles& quantiles,
                                                 BackendChoice backend, const BackendTuning& tuning,
                                                 Player::Seconds duration, Numbering numbering = Numbering::Stations);

} // namespace tidemark
