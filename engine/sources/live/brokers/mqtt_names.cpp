#include "engine/sources/live/brokers/mqtt_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

namespace tidemark {
namespace {

/// A # goes on matching the levels before the last.
std::string_view withoutLastLevel(std::string_view filter)
{
    return filter.ends_with('#') ? filter : filter.substr(0, filter.rfind('/'));
}

bool filterCouldMake(std::string_view filter, std::string_view name)
{
    const auto levels = std::ranges::count(filter, '+');
    return filter.ends_with('#') ||
           (levels > 0 ? std::ranges::count(name, '/') + 1 == levels : matchesTopic(filter, name));
}

} // namespace

struct MqttNames::Subscription {
    std::string broker;
    std::string filter;
    ColumnChoice columns;
    /// No other subscription has the same.
    std::string qualifier;

    bool couldMake(std::string_view name) const
    {
        return filterCouldMake(filter, name) ||
               (!columns.variables.empty() && filterCouldMake(withoutLastLevel(filter), name));
    }
};

namespace {

/// In the order in which they were taken.
struct MqttPlaces {
    std::mutex mutex;
    std::vector<std::weak_ptr<const MqttNames::Subscription>> taken;

    std::vector<MqttNames::Place> held()
    {
        std::erase_if(taken, [](const auto& place) { return place.expired(); });
        std::vector<MqttNames::Place> places(taken.size());
        std::ranges::transform(taken, places.begin(), [](const auto& place) { return place.lock(); });
        std::erase(places, nullptr);
        return places;
    }
};

MqttPlaces& mqttPlaces()
{
    static MqttPlaces places;
    return places;
}

} // namespace

MqttNames::Place MqttNames::takePlace(const MqttSettings& settings, const ColumnChoice& columns)
{
    const std::scoped_lock lock(mqttPlaces().mutex);
    const std::vector<Place> others = mqttPlaces().held();
    const std::string broker = settings.broker.text();
    for (const Place& other : others) {
        if (other->broker == broker && other->filter == settings.topic && other->columns == columns) {
            return other;
        }
    }
    const bool sharesBroker = std::ranges::count(others, broker, &Subscription::broker) > 0;
    const std::string usual = sharesBroker ? settings.topic : broker;
    std::string qualifier = usual;
    for (int number = 2; std::ranges::count(others, qualifier, &Subscription::qualifier) > 0; ++number) {
        qualifier = fmt::format("{} {}", usual, number);
    }
    auto place = std::make_shared<const Subscription>(Subscription{broker, settings.topic, columns, qualifier});
    mqttPlaces().taken.push_back(place);
    return place;
}

MqttNames::MqttNames(Place place) : m_own(std::move(place))
{
    const std::scoped_lock lock(mqttPlaces().mutex);
    for (const Place& other : mqttPlaces().held()) {
        if (other == m_own) {
            break;
        }
        m_earlier.push_back(*other);
    }
}

MqttNames::~MqttNames() = default;

std::string MqttNames::stationOf(std::string_view topic) const
{
    return stationOf(topic, [](std::string_view filter) { return filter; });
}

MqttNames::StationAndVariable MqttNames::partsOf(std::string_view topic) const
{
    const std::size_t slash = topic.rfind('/');
    if (m_own->columns.variables.empty() || slash == std::string_view::npos || slash == 0 || topic.ends_with('/')) {
        return {};
    }
    return {stationOf(topic.substr(0, slash), withoutLastLevel), std::string(topic.substr(slash + 1))};
}

std::string MqttNames::stationOf(std::string_view topic, std::string_view (*filterOf)(std::string_view)) const
{
    const std::string name = stationInTopic(filterOf(m_own->filter), topic);
    const bool isTaken = std::ranges::any_of(m_earlier, [&](const Subscription& other) {
        const std::string_view filter = filterOf(other.filter);
        const bool meansTheSame = other.broker == m_own->broker && other.columns == m_own->columns &&
                                  matchesTopic(filter, topic) && stationInTopic(filter, topic) == name;
        return !meansTheSame && other.couldMake(name);
    });
    return isTaken ? fmt::format("{} ({})", name, m_own->qualifier) : name;
}

} // namespace tidemark
