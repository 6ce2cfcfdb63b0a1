#pragma once

#include <QColor>

class QCPAxis;

namespace tidemark {

/// Colours that colour-blind eyes tell apart (after Okabe and Ito's); they repeat after eight.
QColor plotColour(std::size_t which);

/// For white paper, unless it is to follow the theme.
void styleAxis(QCPAxis& axis, bool followTheme = false);

} // namespace tidemark
