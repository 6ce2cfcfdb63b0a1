#pragma once

#include "engine/bench/bench_report.h"

#include <QStringList>

namespace tidemark {

/// The extensions that pick the format of a benchmark's report, without the dot.
QStringList benchFormats();

/// Throws UsageError unless the path ends in one of those.
void checkBenchFormat(const QString& path);

/// The contents for that path. It needs a QApplication.
QByteArray renderBench(const QString& path, const BenchReport& report);

} // namespace tidemark
