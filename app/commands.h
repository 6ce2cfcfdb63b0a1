#pragma once

#include "app/options.h"

namespace tidemark {

enum class ExitStatus { Done = 0, Failed = 1, WrongUsage = 2 };

/// Each throws UsageError for wrong usage, and any other exception for a failure that it has not reported itself.
ExitStatus execute(const WindowOptions& options);
ExitStatus execute(const RunOptions& options);
ExitStatus execute(const ServeOptions& options);
ExitStatus execute(const SendOptions& options);
ExitStatus execute(const ReportOptions& options);
ExitStatus execute(const BenchOptions& options);
ExitStatus execute(const DoctorOptions& options);

} // namespace tidemark
