#pragma once

#include "engine/sources/source_status.h"

#include <unistd.h>

namespace tidemark {

/// Shows a long run's progress on the last line of standard error, if that is a terminal.
class ProgressLine {
public:
    /// `printsRows` is whether results go to standard output.
    explicit ProgressLine(bool printsRows);
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine();

    bool isDue() const { return m_onTerminal && WallClock::now() >= m_next; }
    void show(const std::vector<SourceStatus>& sources);

private:
    bool m_onTerminal = isatty(STDERR_FILENO) != 0;
    /// Rows that scroll by on the terminal already show progress.
    bool m_rowsOnTerminal;
    Instant m_next;
};

} // namespace tidemark
