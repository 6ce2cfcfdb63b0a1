#include "ui/models/channels/channel_selection.h"

#include <algorithm>
#include <utility>

namespace tidemark {

void ChannelSelection::want(const ChannelName& channel)
{
    if (std::exchange(m_wanted, channel) != channel) {
        emit wantedChanged();
    }
}

bool ChannelSelection::canAdd(const ChannelName& channel) const
{
    return m_sideBySide.size() < mostSideBySide && std::ranges::count(m_sideBySide, channel) == 0;
}

void ChannelSelection::add(const ChannelName& channel)
{
    if (canAdd(channel)) {
        m_sideBySide.push_back(channel);
        emit sideBySideChanged();
    }
}

void ChannelSelection::remove(const ChannelName& channel)
{
    if (std::erase(m_sideBySide, channel) > 0) {
        emit sideBySideChanged();
    }
}

void ChannelSelection::setSideBySide(const std::vector<ChannelName>& channels)
{
    const std::vector<ChannelName> before = std::exchange(m_sideBySide, {});
    for (const ChannelName& channel : channels) {
        if (canAdd(channel)) {
            m_sideBySide.push_back(channel);
        }
    }
    if (m_sideBySide != before) {
        emit sideBySideChanged();
    }
}

void ChannelSelection::renameGroup(const std::string& from, const std::string& to)
{
    std::vector<ChannelName> channels = m_sideBySide;
    for (ChannelName& channel : channels) {
        channel.group = channel.group == from ? to : channel.group;
    }
    setSideBySide(channels);
    if (m_wanted.group == from) {
        want({m_wanted.variable, to});
    }
}

} // namespace tidemark
