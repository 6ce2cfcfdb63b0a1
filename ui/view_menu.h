#pragma once

class QMainWindow;
class QToolBar;

namespace tidemark {

class Dashboard;
class ViewState;

/// Applies the theme and the time zone that the user chose last.
void restoreViewPreferences(ViewState& view);

void createViewMenu(QMainWindow& window, QToolBar& tools, Dashboard& dashboard, ViewState& view);

} // namespace tidemark
