#pragma once

#include "ui/plots/parts/picture_file.h"
#include "ui/reports/timing_charts.h"

namespace tidemark {

/// The charts and runs must outlive the result.
Pictures timingPictures(std::span<const Chart> charts, Runs runs);

} // namespace tidemark
