#include "app/standard_error.h"

#include "app/stall_limits.h"
#include "engine/core/terminal_text.h"
#include "engine/outputs/files/file_identity.h"
#include "engine/outputs/files/line_writer.h"

#include <fmt/format.h>

#include <unistd.h>

namespace tidemark {
namespace {

class StandardError {
public:
    /// It is never destroyed, since a detached thread may print while the program ends.
    static StandardError& instance()
    {
        static auto* const only = new StandardError;
        return *only;
    }

    void print(const std::string& lines)
    {
        const std::scoped_lock lock(m_mutex);
        if (!tellLeftOut() || !add(lines)) {
            m_leftOut += std::ranges::count(lines, '\n');
        }
    }

    /// The writer deals in whole lines, and progress is worthless when late, so it is written directly or not at all.
    void showProgress(const std::string& text)
    {
        const std::scoped_lock lock(m_mutex);
        if (m_writer.hasBacklog() || (text.empty() && !m_showsProgress)) {
            return;
        }
        // With the cursor at the start of the line, a message or a row is written over it.
        const std::string whole = (m_showsProgress ? eraseLine : "") + (text.empty() ? "" : text + '\r');
        m_showsProgress = !text.empty();
        try {
            std::string_view left = whole;
            m_terminal.writeSome(left);
        } catch (const std::system_error&) { // NOLINT(bugprone-empty-catch): there is nowhere to tell of it
        }
    }

    void flush()
    {
        const std::scoped_lock lock(m_mutex);
        m_writer.flush([](Duration /*stalled*/) { return true; });
    }

    bool finish()
    {
        const std::scoped_lock lock(m_mutex);
        // The last lines get a second of their own, since the rows may have used up the time after a signal.
        const GivesUp givesUpOnOwnReader = [end = WallClock::now() + std::chrono::seconds(1)](Duration stalled) {
            return givesUpOnFile(stalled) || (givesUpOnBacklog() && WallClock::now() >= end);
        };
        const GivesUp givesUp = isOpenAs(standardOutput, STDERR_FILENO) ? givesUpOnStandardOutput : givesUpOnOwnReader;
        if (m_leftOut > 0) {
            m_writer.flush(givesUp);
            tellLeftOut();
        }
        m_writer.finish(givesUp);
        return m_writer.unwritten() == 0 || m_writer.lastError() == std::errc::broken_pipe;
    }

private:
    static constexpr const char* eraseLine = "\x1b[K";
    static constexpr std::size_t mostBacklogBytes = std::size_t{4} << 20;

    bool add(const std::string& lines)
    {
        return m_writer.add(std::exchange(m_showsProgress, false) ? eraseLine + lines : lines,
                            [](Duration stalled) { return givesUpOnFile(stalled) || givesUpOnBacklog(); });
    }

    /// Returns false if there is still no room.
    bool tellLeftOut()
    {
        if (m_leftOut > 0 && add(fmt::format("standard error did not take {} lines, which are lost\n", m_leftOut))) {
            m_leftOut = 0;
        }
        return m_leftOut == 0;
    }

    std::mutex m_mutex;
    LineWriter m_writer{LogFile(STDERR_FILENO), mostBacklogBytes, [](std::error_code /*trouble*/) {}};
    DescriptorWriter m_terminal{STDERR_FILENO};
    bool m_showsProgress = false;
    /// Lines that were lost and not yet told of.
    std::uint64_t m_leftOut = 0;
};

} // namespace

void printMessage(std::string_view message)
{
    StandardError::instance().print(escapeControls(message) + '\n');
}

void printLines(std::string_view text)
{
    StandardError::instance().print(escapeControls(text, "\n\t") + (text.empty() || text.ends_with('\n') ? "" : "\n"));
}

void showProgress(std::string_view text)
{
    StandardError::instance().showProgress(escapeControls(text));
}

void flushMessages()
{
    StandardError::instance().flush();
}

bool finishMessages()
{
    return StandardError::instance().finish();
}

} // namespace tidemark
