#pragma once

#include "engine/bench/bench_report.h"

#include <QByteArray>

namespace tidemark {

QByteArray benchJson(const BenchReport& report);

} // namespace tidemark
