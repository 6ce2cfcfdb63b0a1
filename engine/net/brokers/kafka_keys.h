#pragma once

#include "engine/core/series/series_name.h"
#include "engine/net/brokers/mqtt_client.h"

namespace tidemark {

/// Compaction keeps each key's last message, so an untimely update gets a key of its own: its series' with this end.
inline constexpr std::string_view untimelyKeyEnd = "#untimely";

/// The station, and then a slash and the variable if it has one. The variable is written as a level of an MQTT topic
/// is, so that no two series share a key.
inline std::string kafkaKeyOf(const SeriesName& series)
{
    return std::string(series.station) + (series.variable.empty() ? "" : topicForStation("/+", series.variable));
}

} // namespace tidemark
