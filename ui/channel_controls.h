#pragma once

class QMainWindow;

namespace tidemark {

class ChannelBoxes;
class Dashboard;
class Monitor;

/// Adds a tool bar that switches the variable and the group. It is hidden while there is only one channel.
ChannelBoxes& addChannelBar(QMainWindow& window, Monitor& monitor);

/// Adds the menu for switching channels, and for the roster and the groups.
void createChannelsMenu(QMainWindow& window, Monitor& monitor, ChannelBoxes& boxes, Dashboard& dashboard);

} // namespace tidemark
