#pragma once

#include "tests/support/engine/scripted_source.h"

namespace tidemark::test {

inline QByteArray asJsonLines(const Script& script)
{
    std::string text;
    for (const Scripted& update : script) {
        text += fmt::format("{{\"station\":\"{}\",\"time\":\"{}\",\"values\":[{}]}}\n", update.station,
                            formatTime(update.time), fmt::join(update.readings, ","));
    }
    return QByteArray::fromStdString(text);
}

} // namespace tidemark::test
