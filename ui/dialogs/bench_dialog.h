#pragma once

#include "ui/models/monitor.h"

class QDialog;
class QWidget;

namespace tidemark {

/// Runs the benchmark with `program`, which is Tidemark itself, and shows its report. Closing it cancels a run.
QDialog* createBenchDialog(Monitor& monitor, const QString& program, QWidget* parent);

} // namespace tidemark
