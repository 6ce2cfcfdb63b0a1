#pragma once

#include "ui/reports/timing_charts.h"

#include <QByteArray>

namespace tidemark {

// Each of these needs a QApplication. An image stacks the charts vertically, and a PDF gives each a page.

QByteArray chartsAsPng(std::span<const Chart> charts, Runs runs);
QByteArray chartsAsSvg(std::span<const Chart> charts, Runs runs);
QByteArray chartsAsPdf(std::span<const Chart> charts, Runs runs);

} // namespace tidemark
