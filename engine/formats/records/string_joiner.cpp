#include "engine/formats/records/string_joiner.h"

#include "engine/core/text.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

/// Whether a line that starts inside a string ends outside all strings.
bool closesString(std::string_view line)
{
    bool closed = false;
    for (std::size_t at = 0; at < line.size(); ++at) {
        closed = closed != (line[at] == '"');
        at += line[at] == '\\' ? 1 : 0;
    }
    return closed;
}

/// Whether the line is one of its own, and hardly the text of a string.
bool standsAlone(std::string_view line, std::string_view held)
{
    PairLine pairs;
    const bool whole = lineProtocol.split(trimmed(line), pairs);
    const bool startsAlike = line.starts_with(held.substr(0, held.find_first_of(", ") + 1));
    return (whole && pairs.isDistinct) || (startsAlike && (whole || pairs.endsInString));
}

} // namespace

bool StringJoiner::opensString(std::string_view line)
{
    if (line.find("=\"") == std::string_view::npos || trimmed(line).starts_with('#')) {
        return false;
    }
    PairLine pairs;
    return !lineProtocol.split(trimmed(line), pairs) && pairs.endsInString;
}

void StringJoiner::add(std::string_view line, std::size_t number, const Take& take)
{
    constexpr std::size_t mostBytes = 128 << 10;
    if (holdsLines() && (m_text.size() > mostBytes || standsAlone(line, m_text))) {
        flush(take);
    }
    if (!holdsLines()) {
        if (opensString(line)) {
            m_text = trimmed(line);
            m_firstNumber = number;
        } else {
            take(line, number);
        }
        return;
    }
    m_text.append("\n").append(line);
    if (!closesString(line)) {
        return;
    }
    if (PairLine pairs; lineProtocol.split(trimmed(m_text), pairs)) {
        take(std::exchange(m_text, {}), m_firstNumber);
    } else {
        flush(take);
    }
}

void StringJoiner::flush(const Take& take)
{
    const std::string text = std::exchange(m_text, {});
    std::size_t number = m_firstNumber;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find('\n', start), text.size());
        take(std::string_view(text).substr(start, end - start), number++);
        start = end + 1;
    }
}

} // namespace tidemark
