#pragma once

#include "ui/reports/timing_charts.h"

#include <QByteArray>

namespace tidemark {

/// One row for each point of the charts.
QByteArray timingCsv(std::span<const Chart> charts, Runs runs);

/// HdrHistogram's percentile distribution, in milliseconds as its plotters expect.
QByteArray timingHgrm(const TimingRun& run);

/// A page that needs no other file: a summary, the charts given as SVG documents, and the slowest updates.
QByteArray timingHtml(const QByteArrayList& pictures, Runs runs);

} // namespace tidemark
