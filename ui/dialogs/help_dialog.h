#pragma once

class QWidget;

namespace tidemark {

/// What the mouse and the keys do that no menu shows.
void showGestures(QWidget* parent);
void showAbout(QWidget* parent);

} // namespace tidemark
