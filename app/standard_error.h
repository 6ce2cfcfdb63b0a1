#pragma once

#include <string_view>

namespace tidemark {

// All that the program says on standard error goes through these. They write on a thread of their own, so a stalled
// reader holds up nothing. Any thread may call them.

/// Prints one line. Control characters are shown as text.
void printMessage(std::string_view message);
/// Like printMessage, for the program's own text of several lines.
void printLines(std::string_view text);

/// Shows a line on a terminal that the next message, row or progress overwrites. An empty text only erases it.
void showProgress(std::string_view text);

/// Gives the reader a moment to take what has been printed, so that it comes before what other writers add.
void flushMessages();
/// Writes what is left; nothing is printed after it. Returns false if lines were lost, unless the reader has left.
bool finishMessages();

} // namespace tidemark
