#pragma once

#include "ui/models/workspace/workspace.h"

#include <QIcon>
#include <QPalette>

namespace tidemark {

/// Tidemark's own colour roles, for QWidget::setForegroundRole. They take the place of roles that it has no other use
/// for.
inline constexpr QPalette::ColorRole errorRole = QPalette::BrightText;
inline constexpr QPalette::ColorRole attentionRole = QPalette::LinkVisited;
inline constexpr QPalette::ColorRole quietRole = QPalette::PlaceholderText;

/// Applies the theme to the whole application.
void applyTheme(Theme theme);
/// Until a theme is applied, this is the one that is closer to the desktop's.
Theme currentTheme();

/// The code gives colours for the light theme. This returns a colour's counterpart in the current theme.
QColor themed(const QColor& onWhite);
/// The colour for a value from 0 to 1. Lightness rises steadily along the scale, so it can be read without seeing hues.
QRgb scaleColour(double share);
/// The icon's shape, filled with the colour of text.
QIcon inTextColour(const QIcon& icon);
QIcon applicationIcon();

} // namespace tidemark
