#pragma once

#include <functional>

class QString;
class QWidget;

namespace tidemark {

class Monitor;

/// Lets the user set the forecast, the checks, the rules and the predictor of the running engine. `edit` opens the
/// editor on a path, which may be empty.
void askForPrediction(Monitor& monitor, QWidget* parent, const std::function<void(const QString&)>& edit);

} // namespace tidemark
