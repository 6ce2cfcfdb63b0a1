#pragma once

#include <QSize>

class QMainWindow;
class QToolBar;

namespace tidemark {

class Dashboard;
class NoticeBar;
class ViewState;

/// Applies the theme and the time zone that the user chose last.
void restoreViewPreferences(ViewState& view);

void resizeWithinScreen(QMainWindow& window, QSize size);

void createViewMenu(QMainWindow& window, QToolBar& tools, Dashboard& dashboard, ViewState& view, NoticeBar& notice);

} // namespace tidemark
