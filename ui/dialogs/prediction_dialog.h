#pragma once

class QWidget;

namespace tidemark {

class Monitor;

/// Lets the user set the forecast, the checks, the rules and the predictor of the running engine.
void askForPrediction(Monitor& monitor, QWidget* parent);

} // namespace tidemark
