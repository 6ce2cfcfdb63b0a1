#pragma once

#include "engine/core/alert.h"
#include "engine/core/receipt.h"
#include "engine/core/results.h"
#include "engine/core/series/channel_name.h"
#include "engine/core/step.h"
#include "engine/fleet/fleet.h"

#include <optional>
#include <span>
#include <string>
#include <utility>

namespace tidemark {

/// Whether a live update was older than the expiry when it came, so that the next update withdraws it. Admission says
/// so by a corrected time that equals the sender's own, which a recording keeps for a replay without that expiry.
inline bool isOverdue(const Step& step)
{
    return step.correctedTime == step.time;
}

/// What the forecast, the checks, the rules and the user's predictor have made of a batch.
struct Findings {
    /// The names of the columns that follow the quantiles. The predictor's outputs are the last `predictorColumns`.
    std::span<const std::string> columns;
    std::size_t predictorColumns = 0;
    /// One row for each step. NaN is an empty cell. A float32 is there as widened() gives it.
    std::span<const double> values;
    /// Each alert with the number of the step that raised it.
    std::span<const std::pair<std::size_t, Alert>> alerts;
    /// Empty while there is no forecast.
    std::optional<Duration> horizon;

    std::span<const double> row(std::size_t step) const
    {
        return values.subspan(step * columns.size(), columns.size());
    }
};

/// A channel as the later stages know it.
struct ChannelView {
    ChannelId id = 0;
    const ChannelName* name = nullptr;
    FleetView fleet;
};

/// Where a step belongs, in a batch of several channels.
struct StepPlace {
    const ChannelView* channel = nullptr;
    /// The station's group, also in the whole fleet's channel. Null if it has none.
    const std::string* group = nullptr;
};

/// A batch that the index has applied. `steps`, `batch.updates` and `results` have one entry for each step.
/// It is valid only during the call that passes it.
struct AppliedBatch {
    std::span<const Step> steps;
    Batch batch;
    const Results& results;
    /// When the index took the batch, and when the results were on the host.
    Instant started;
    Instant answered;
    /// It means nothing if there are `places`.
    FleetView fleet;
    /// The fleet's median after each step, if the forecast is on.
    std::span<const double> medians = {};
    /// One row of the predictor's outputs for each step.
    std::span<const double> predicted = {};
    Findings findings = {};
    /// All steps of a batch come from one source.
    SourceId source = 0;
    /// One for each step, whose station's id and result are then those of its channel. If there are none, all steps
    /// are of channel 0: the whole fleet, in a variable without a name.
    std::span<const StepPlace> places = {};

    ChannelId channelOf(std::size_t step) const { return places.empty() ? 0 : places[step].channel->id; }
    const ChannelName& channelNameOf(std::size_t step) const
    {
        static const ChannelName unnamed;
        return places.empty() ? unnamed : *places[step].channel->name;
    }
    const std::string& stationOf(std::size_t step) const
    {
        return (places.empty() ? fleet : places[step].channel->fleet).names()[steps[step].header.station];
    }
};

/// Sees every batch, in order. The calls come from various threads of the engine, but one at a time. An observer that
/// blocks holds up the engine, and with it the sources.
class BatchObserver {
public:
    virtual ~BatchObserver() = default;
    virtual void applied(const AppliedBatch& applied) = 0;
    /// The engine has replaced its fleets. Stations and channels may now have other ids.
    virtual void fleetReplaced() {}
    /// A fleet has closed the gaps that forgotten stations left among its ids. Nothing else has changed.
    virtual void fleetRenumbered() {}
    /// An alert between two batches: raised by the wall clock, read from a recording, or held back until the end.
    virtual void alerted(const Alert& /*alert*/) {}
    /// For the results that it has been given so far. Unlike the others, this is called on a source's thread.
    virtual Receipt receipt() const { return alreadyArrived; }
};

} // namespace tidemark
