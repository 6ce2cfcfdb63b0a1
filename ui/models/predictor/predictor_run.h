#pragma once

#include "engine/analysis/prediction_status.h"

#include <QString>

namespace tidemark {

class Engine;
class PredictorDocument;

/// Makes the document's file the engine's predictor. If it is that already, or is a header, the predictor is compiled
/// again. Neither of these two functions waits for the engine. They throw std::invalid_argument.
void runPredictor(Engine& engine, PredictionSettings settings, const PredictorDocument& document);
void stopPredictor(Engine& engine, PredictionSettings settings);

/// Says what is running, and whether that is the document's text.
QString runningVersionText(const PredictionStatus& status, const PredictorDocument& document);

} // namespace tidemark
