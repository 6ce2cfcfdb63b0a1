#include "engine/sources/source_status.h"

#include "engine/core/terminal_text.h"

#include <fmt/format.h>

namespace tidemark {

std::string whyNothing(const SourceStatus& source)
{
    const std::string title = escapeControls(titleOf(source.spec));
    const Losses& lost = source.losses;
    const std::string lastError = escapeControls(source.lastError);
    if (source.activity == retrying) {
        return fmt::format("{}: {}.\nCheck the address and the settings, and that the other end is running.", title,
                           lastError);
    }
    if (lost.dropped > 0) {
        return fmt::format("Every update was dropped. The last message was:\n{}", lastError);
    }
    if (lost.skipped > 0) {
        return fmt::format("Data arrives, but every row was skipped. Check the sender's format and the columns. "
                           "The last message was:\n{}",
                           lastError);
    }
    if (lost.missing > 0) {
        return title + ": data arrives, but every reading is missing. Choose another column for the readings.";
    }
    if (source.bytes > 0 && source.info.layout.format.empty()) {
        return fmt::format("{}: {} bytes have arrived, but no whole row. A line needs its line ending.", title,
                           source.bytes);
    }
    if (source.state == SourceStatus::State::Opening) {
        return title + ": connecting.";
    }
    const std::string activity = source.activity.empty() ? "" : " (" + source.activity + ")";
    return fmt::format("{}: no update has arrived{}.\n{}", title, activity,
                       lastError.empty() ? source.info.advice : "The last error was: " + lastError);
}

} // namespace tidemark
