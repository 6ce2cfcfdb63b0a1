#pragma once

#include "ui/reports/timing_charts.h"

#include <QByteArray>

namespace tidemark {

// Each needs a QApplication. Several charts stand one above the other, and in a PDF on a page each.

QByteArray chartsAsPng(std::span<const Chart> charts, Runs runs);
QByteArray chartsAsSvg(std::span<const Chart> charts, Runs runs);
QByteArray chartsAsPdf(std::span<const Chart> charts, Runs runs);

} // namespace tidemark
