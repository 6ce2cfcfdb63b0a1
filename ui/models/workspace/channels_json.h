#pragma once

// A workspace's channels and groups as JSON. The readers throw std::invalid_argument.

#include "engine/core/series/channel_name.h"
#include "ui/models/channels/user_group.h"

#include <QJsonArray>
#include <QJsonObject>

namespace tidemark {

QJsonObject channelToJson(const ChannelName& channel);
ChannelName channelFromJson(const QJsonValue& value);

QJsonArray channelsToJson(const std::vector<ChannelName>& channels);
std::vector<ChannelName> channelsFromJson(const QJsonValue& value);

QJsonArray groupsToJson(const std::vector<UserGroup>& groups);
std::vector<UserGroup> groupsFromJson(const QJsonValue& value);

} // namespace tidemark
