#pragma once

#include "engine/core/timing/timing_log.h"
#include "ui/models/plot_data.h"

#include <QString>

namespace tidemark {

enum class ChartKind { Latency, Percentiles, Stages, Rate, Memory };

struct ChartName {
    ChartKind kind;
    /// The chart's name on the command line and in CSV.
    const char* id;
    const char* title;
};

inline constexpr std::array<ChartName, 5> chartNames = {
    {{ChartKind::Latency, "latency", "Latency over time"},
     {ChartKind::Percentiles, "percentiles", "Latency by percentile"},
     {ChartKind::Stages, "stages", "Time per stage"},
     {ChartKind::Rate, "rate", "Updates a second"},
     {ChartKind::Memory, "memory", "GPU memory"}}};

struct ChartSeries {
    std::size_t run = 0;
    /// The index of the series among those of its run.
    std::size_t variant = 0;
    QString name;
    Curve curve;
};

struct Chart {
    ChartKind kind = ChartKind::Latency;
    QString id;
    QString title;
    QString keyName;
    QString keyUnit;
    QString valueName;
    QString valueUnit;
    std::vector<ChartSeries> series;
};

using Runs = std::span<const TimingRun>;

/// One chart with all the runs overlaid.
Chart chartOf(ChartKind kind, Runs runs);

/// Replaces control characters in a user's text with spaces, since XML cannot hold them.
/// "name: cuda on H200; sim:uniform".
QString captionOf(const TimingRun& run);

} // namespace tidemark
