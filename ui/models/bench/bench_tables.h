#pragma once

#include "engine/bench/bench_report.h"

#include <QStringList>

namespace tidemark {

/// One part of a benchmark's report, in plain text.
struct BenchTable {
    QString title;
    /// The first row has the headings. The first column has names, and the others have figures.
    QList<QStringList> rows;
    QStringList notes;
};

/// "NVIDIA H100; AMD EPYC, 16 cores".
QString hardwareText(const BenchReport& report);

std::vector<BenchTable> benchTables(const BenchReport& report);

} // namespace tidemark
