#pragma once

#include "engine/bench/bench_report.h"

#include <QStringList>

namespace tidemark {

/// The extensions that pick the format of a benchmark's report, without the dot.
QStringList benchFormats();

/// Throws UsageError unless the path ends in one of benchFormats().
void checkBenchFormat(const QString& path);

/// The report in the format that the path's extension picks. It needs a QApplication.
QByteArray renderBench(const QString& path, const BenchReport& report);

} // namespace tidemark
