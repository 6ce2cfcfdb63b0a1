#pragma once

#include "engine/net/brokers/mqtt_client.h"
#include "engine/sources/source_spec.h"

namespace tidemark {

/// Names the stations of a subscription's messages that name none. If an earlier subscription of this process could
/// make the same name for something else, this one adds its broker or its filter in brackets. So the names depend on
/// the order of the inputs, and not on which messages come.
class MqttNames {
public:
    struct Subscription;
    /// A subscription's place in the order. It is held for as long as a copy exists.
    using Place = std::shared_ptr<const Subscription>;

    /// An equal subscription gets the same place, so a source keeps its stations when it is opened again.
    static Place takePlace(const MqttSettings& settings, const ColumnChoice& columns);

    /// Goes by the earlier places that are still held now.
    explicit MqttNames(Place place);
    ~MqttNames();

    std::string stationOf(std::string_view topic) const;

    struct StationAndVariable {
        std::string station;
        std::string variable;
    };
    /// With --variables, the topic's last level, and the station that it names without that. Both are empty otherwise,
    /// and for a topic of one level.
    StationAndVariable partsOf(std::string_view topic) const;

private:
    /// `filterOf` gives the part of a filter that the topic has the levels of.
    std::string stationOf(std::string_view topic, std::string_view (*filterOf)(std::string_view)) const;

    Place m_own;
    std::vector<Subscription> m_earlier;
};

} // namespace tidemark
