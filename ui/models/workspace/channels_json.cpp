#include "ui/models/workspace/channels_json.h"

#include "engine/core/text.h"
#include "ui/models/channels/channel_selection.h"
#include "ui/models/display_text.h"
#include "ui/models/workspace/json_fields.h"

#include <fmt/format.h>

#include <utility>

namespace tidemark {
namespace {

QJsonArray listOfAtMost(std::size_t most, const QJsonValue& value)
{
    if (!value.isArray() || std::cmp_greater(value.toArray().size(), most)) {
        throw std::invalid_argument(fmt::format("it must be a list in [ ] of at most {}", most));
    }
    return value.toArray();
}

Outline outlineFromJson(const QJsonValue& value)
{
    constexpr std::size_t mostCorners = 10'000;
    Outline outline;
    for (const auto& item : listOfAtMost(mostCorners, value)) {
        const QJsonArray corner = item.toArray();
        const double north = corner.at(0).toDouble(NAN);
        const double east = corner.at(1).toDouble(NAN);
        if (corner.size() != 2 || !(std::abs(north) <= 90) || !(std::abs(east) <= 540)) {
            throw std::invalid_argument(fmt::format("corner {} is not [latitude, longitude]", outline.size() + 1));
        }
        outline << QPointF(east, north);
    }
    if (outline.size() < 3) {
        throw std::invalid_argument("it needs at least three corners");
    }
    return outline;
}

} // namespace

QJsonObject channelToJson(const ChannelName& channel)
{
    QJsonObject object;
    for (const auto& [key, name] : {std::pair("variable", channel.variable), std::pair("group", channel.group)}) {
        if (!name.empty()) {
            object[key] = QString::fromStdString(name);
        }
    }
    return object;
}

ChannelName channelFromJson(const QJsonValue& value)
{
    ChannelName channel;
    JsonFields fields(value, {});
    fields.text("variable", [&](const std::string& text) { channel.variable = text; });
    fields.text("group", [&](const std::string& text) { channel.group = text; });
    fields.finish();
    return channel;
}

QJsonArray channelsToJson(const std::vector<ChannelName>& channels)
{
    QJsonArray list;
    for (const ChannelName& channel : channels) {
        list.append(channelToJson(channel));
    }
    return list;
}

std::vector<ChannelName> channelsFromJson(const QJsonValue& value)
{
    std::vector<ChannelName> channels;
    for (const auto& item : listOfAtMost(ChannelSelection::mostSideBySide, value)) {
        channels.push_back(channelFromJson(item));
    }
    return channels;
}

QJsonArray groupsToJson(const std::vector<UserGroup>& groups)
{
    QJsonArray list;
    for (const UserGroup& group : groups) {
        QJsonObject object{
            {"name", QString::fromStdString(group.name)},
            {"stations", QJsonArray::fromStringList(toQt({group.stations.begin(), group.stations.end()}))}};
        QJsonArray corners;
        for (const QPointF& corner : group.outline) {
            corners.append(QJsonArray{corner.y(), corner.x()});
        }
        if (!corners.isEmpty()) {
            object["outline"] = corners;
        }
        list.append(object);
    }
    return list;
}

std::vector<UserGroup> groupsFromJson(const QJsonValue& value)
{
    std::vector<UserGroup> groups;
    std::set<std::string> placed;
    for (const auto& item : listOfAtMost(maxGroups, value)) {
        UserGroup& group = groups.emplace_back();
        JsonFields fields(item, QString("number %1: ").arg(groups.size()));
        fields.text("name", [&](const std::string& text) {
            if (!text.empty()) {
                checkGroupName(text);
            }
            group.name = text;
        });
        fields.read("outline", [&](const QJsonValue& corners) { group.outline = outlineFromJson(corners); });
        fields.texts("stations", [&](const std::vector<std::string>& stations) {
            for (const std::string& station : stations) {
                if (group.stations.insert(station).second && !placed.insert(station).second) {
                    throw std::invalid_argument(inQuotes(station) + " is in two groups");
                }
            }
        });
        fields.finish();
    }
    return groups;
}

} // namespace tidemark
