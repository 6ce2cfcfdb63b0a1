#pragma once

#include "engine/sources/source_status.h"

#include <unistd.h>

namespace tidemark {

/// Says on the last line of a terminal how far a long run has come. Elsewhere it says nothing.
class ProgressLine {
public:
    /// `printsRows` is whether results go to standard output.
    explicit ProgressLine(bool printsRows);
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() { erase(); }

    bool isDue() const { return m_onTerminal && WallClock::now() >= m_next; }
    void show(const std::vector<SourceStatus>& sources);
    void erase();

private:
    bool m_onTerminal = isatty(STDERR_FILENO) != 0;
    /// Rows on the same terminal are progress enough.
    bool m_rowsShow;
    Instant m_next;
    bool m_shown = false;
};

} // namespace tidemark
