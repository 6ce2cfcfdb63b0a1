#pragma once

#include "ui/models/view_state.h"

class QCPAxis;

namespace tidemark {

/// Sets the axis's ticks and label.
void labelTimeAxis(QCPAxis& axis, TimeAxis kind, bool local);
/// A time for the readout, as precise as an axis of this span needs.
QString keyText(double key, double span, TimeAxis kind, bool local);

} // namespace tidemark
