#pragma once

#include "ui/models/workspace/workspace.h"

#include <QIcon>
#include <QPalette>

namespace tidemark {

/// For QWidget::setForegroundRole.
inline constexpr QPalette::ColorRole errorRole = QPalette::BrightText;
inline constexpr QPalette::ColorRole attentionRole = QPalette::LinkVisited;
inline constexpr QPalette::ColorRole quietRole = QPalette::PlaceholderText;

/// To the whole application.
void applyTheme(Theme theme);
/// Before any is applied, the one that is nearer to the desktop's.
Theme currentTheme();

/// Colours are written as they are on white. This gives their counterparts in the current theme.
QColor themed(const QColor& onWhite);
/// For a share from 0 to 1, on a scale whose lightness rises steadily, so that it needs no sense of hue.
QRgb scaleColour(double share);
/// Its shape, in the colour of text.
QIcon inTextColour(const QIcon& icon);
QIcon applicationIcon();

} // namespace tidemark
