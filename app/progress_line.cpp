#include "app/progress_line.h"

#include "app/standard_error.h"

#include <fmt/format.h>

namespace tidemark {

using namespace std::chrono_literals;

ProgressLine::ProgressLine(bool printsRows)
    : m_rowsOnTerminal(printsRows && isatty(STDOUT_FILENO) != 0), m_next(WallClock::now() + 300ms)
{
}

ProgressLine::~ProgressLine()
{
    showProgress({});
}

void ProgressLine::show(const std::vector<SourceStatus>& sources)
{
    m_next = WallClock::now() + 100ms;
    std::uint64_t applied = 0;
    std::optional<std::uint64_t> total = 0;
    std::string text;
    for (const SourceStatus& source : sources) {
        applied += source.applied;
        total = total && source.info.totalUpdates ? std::optional(*total + *source.info.totalUpdates) : std::nullopt;
        if (!source.live && source.state == SourceStatus::State::Opening) {
            text = fmt::format("reading: {:.0f}%", 100 * source.loaded);
        }
    }
    if (text.empty() && !m_rowsOnTerminal) {
        text = total > 0U ? fmt::format("applying: {}% ({} of {} updates)", 100 * applied / *total, applied, *total)
                          : fmt::format("{} updates", applied);
    }
    showProgress(text);
}

} // namespace tidemark
