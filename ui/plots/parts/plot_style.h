#pragma once

#include <QColor>

class QCPAxis;

namespace tidemark {

/// Colours that colour-blind people can tell apart, after Okabe and Ito. They repeat after eight.
QColor plotColour(std::size_t which);

/// Uses colours for a white background, unless `followTheme` is set.
void styleAxis(QCPAxis& axis, bool followTheme = false);

} // namespace tidemark
