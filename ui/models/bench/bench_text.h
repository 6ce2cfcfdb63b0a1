#pragma once

#include "engine/bench/bench_report.h"

#include <QByteArrayList>

namespace tidemark {

/// Tables for a terminal.
QByteArray benchText(const BenchReport& report);

/// A page that needs no other file: the tables, then these PNG pictures.
QByteArray benchHtml(const BenchReport& report, const QByteArrayList& pictures, int pictureWidth);

} // namespace tidemark
