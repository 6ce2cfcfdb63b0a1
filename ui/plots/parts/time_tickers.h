#pragma once

#include "ui/models/view_state.h"

class QCPAxis;

namespace tidemark {

/// Sets its ticks and its label.
void labelTimeAxis(QCPAxis& axis, TimeAxis kind, bool local);
/// For the readout, as finely as an axis of this span needs.
QString keyText(double key, double span, TimeAxis kind, bool local);

} // namespace tidemark
