#pragma once

#include "ui/reports/timing_charts.h"

#include <QByteArray>
#include <QStringList>

namespace tidemark {

/// The extensions that pick a report's format, without the dot.
QStringList reportFormats();

/// The paths of the files that a report on this number of runs is written to. That is `path` itself, but a .hgrm holds
/// one run, so several give NAME-1.hgrm, NAME-2.hgrm and so on. Throws UsageError for an unknown extension.
QStringList reportPaths(const QString& path, std::size_t runs);

/// The contents of the files in reportPaths(), with one chart or all. It needs a QApplication.
QByteArrayList renderReport(const QString& path, Runs runs, std::optional<ChartKind> only);

} // namespace tidemark
