#pragma once

class QWidget;

namespace tidemark {

/// Lists the mouse and keyboard actions that no menu shows.
void showGestures(QWidget* parent);
void showAbout(QWidget* parent);

} // namespace tidemark
