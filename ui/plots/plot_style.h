#pragma once

#include <QColor>

class QCPAxis;

namespace tidemark {

/// Colours that colour-blind eyes tell apart (after Okabe and Ito's); they repeat after eight.
QColor plotColour(std::size_t which);

void styleAxis(QCPAxis& axis);

} // namespace tidemark
