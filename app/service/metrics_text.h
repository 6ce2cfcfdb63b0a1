#pragma once

#include "app/service/latest_results.h"
#include "engine/pipeline/engine_figures.h"

namespace tidemark {

struct ServiceFigures {
    EngineFigures engine;
    Quantiles quantiles;
    LatestResults::ByChannel results;
};

/// In Prometheus's text format. docs/service.md lists the metrics.
std::string metricsText(const ServiceFigures& figures);
/// One line for each reason why the service is not healthy.
std::string healthProblems(const EngineFigures& figures);

} // namespace tidemark
