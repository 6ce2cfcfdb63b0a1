#include "engine/sources/source_status.h"

#include <fmt/format.h>

namespace tidemark {

std::string whyNothing(const SourceStatus& source)
{
    const std::string title = titleOf(source.spec);
    const auto& [skipped, dropped, missing, refusedSenders] = source.losses;
    if (source.activity == retrying) {
        return fmt::format("{}: {}.\nCheck the address and the settings, and that the other end is running.", title,
                           source.lastError);
    }
    if (dropped > 0) {
        return fmt::format("Every update was dropped. The last message was:\n{}", source.lastError);
    }
    if (skipped > 0) {
        return fmt::format("Data arrives, but every row was skipped. Check the sender's format and the columns. "
                           "The last message was:\n{}",
                           source.lastError);
    }
    if (missing > 0) {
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
                       source.lastError.empty() ? source.info.advice : "The last error was: " + source.lastError);
}

} // namespace tidemark
