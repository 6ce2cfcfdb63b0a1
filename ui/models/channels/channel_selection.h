#pragma once

#include "engine/core/series/channel_name.h"

#include <QObject>

#include <vector>

namespace tidemark {

/// The channel that the user wants to see, and those to see side by side. They need not exist yet.
class ChannelSelection : public QObject {
    Q_OBJECT

public:
    static constexpr std::size_t mostSideBySide = 8;

    /// Snapshot::channel is the one that is shown. See Engine::show().
    const ChannelName& wanted() const { return m_wanted; }
    void want(const ChannelName& channel);

    const std::vector<ChannelName>& sideBySide() const { return m_sideBySide; }
    /// False if it is there already, or the list is full.
    bool canAdd(const ChannelName& channel) const;
    void add(const ChannelName& channel);
    void remove(const ChannelName& channel);
    /// Leaves out repeats, and what does not fit.
    void setSideBySide(const std::vector<ChannelName>& channels);

    void renameGroup(const std::string& from, const std::string& to);

signals:
    void wantedChanged();
    void sideBySideChanged();

private:
    ChannelName m_wanted;
    std::vector<ChannelName> m_sideBySide;
};

} // namespace tidemark
