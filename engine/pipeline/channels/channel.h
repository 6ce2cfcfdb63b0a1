#pragma once

#include "engine/analysis/analysis.h"
#include "engine/analysis/predictor/predictor_host.h"
#include "engine/fleet/admission.h"

namespace tidemark {

struct ChannelPart;

/// One variable of the whole fleet or of one group. It has all that a run on those readings alone would have, so its
/// results are the same.
struct Channel {
    Channel(ChannelId number, const ChannelName& channelName, const Quantiles& quantiles, MemoryCap cap,
            const std::shared_ptr<LiveClocks>& clocks, const std::shared_ptr<LateUpdates>& lateUpdates,
            const Clock& clock)
        : analysis(quantiles, channelName, clocks),
          admission(fleet, cap, clock, lateUpdates,
                    number == 0 ? "" : SeriesName{{}, channelName.variable, channelName.group}.packed()),
          name(channelName), id(number)
    {
    }

    bool isGroup() const { return !name.group.empty(); }
    /// The others share one, which no predictor can read.
    bool hasOwnIndex() const { return id == 0 || isPredicted; }

    Fleet fleet;
    Analysis analysis;
    Admission admission;
    PredictorChannel predictor;
    const ChannelName name;
    /// Its part of the batch that is being admitted, if it has one yet.
    ChannelPart* openPart = nullptr;
    const ChannelId id;
    bool isPredicted = false;
};

} // namespace tidemark
