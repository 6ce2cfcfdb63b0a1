#include "engine/formats/time/last_day.h"

#include "engine/core/text.h"
#include "engine/formats/time/text_scanner.h"

namespace tidemark {
namespace {

/// 100 unless there are two digits.
int twoDigitsAt(std::string_view text, std::size_t at)
{
    return isDigit(text[at]) && isDigit(text[at + 1]) ? 10 * (text[at] - '0') + (text[at + 1] - '0') : 100;
}

/// Takes a time of day off the front of the text. Leap seconds and 24:00 are left to the full reader.
std::optional<Duration> takeTimeOfDay(std::string_view& text)
{
    if (text.size() < 5 || text[2] != ':') {
        return std::nullopt;
    }
    const bool hasSeconds = text.size() >= 8 && text[5] == ':';
    const int hour = twoDigitsAt(text, 0);
    const int minute = twoDigitsAt(text, 3);
    const int second = hasSeconds ? twoDigitsAt(text, 6) : 0;
    if (hour > 23 || minute > 59 || second > 59) {
        return std::nullopt;
    }
    Duration time = std::chrono::seconds(hour * 3600 + minute * 60 + second);
    text.remove_prefix(hasSeconds ? 8 : 5);
    if (hasSeconds && text.starts_with('.')) {
        Scanner scan(text.substr(1));
        time += Duration(scan.billionths());
        text = scan.rest();
    }
    return time;
}

} // namespace

[[gnu::flatten]] std::optional<WrittenTime> LastDay::read(std::string_view text) const
{
    if (m_date.empty() || !text.starts_with(m_date)) {
        return std::nullopt;
    }
    text.remove_prefix(m_date.size());
    const std::optional<Duration> time = takeTimeOfDay(text);
    if (!time || !std::ranges::equal(text, m_offset)) {
        return std::nullopt;
    }
    return WrittenTime{m_midnight.time + *time, m_midnight.hasZone};
}

void LastDay::remember(std::string_view text, WrittenTime time)
{
    const std::size_t colon = text.find(':');
    if (colon == std::string_view::npos || colon < 3 || (text[colon - 3] != 'T' && text[colon - 3] != ' ')) {
        return;
    }
    std::string_view rest = text.substr(colon - 2);
    const std::optional<Duration> ofDay = takeTimeOfDay(rest);
    if (ofDay && (rest.empty() || readOffset(trimmed(rest)))) {
        m_date = text.substr(0, colon - 2);
        m_offset = rest;
        m_midnight = {time.time - *ofDay, time.hasZone};
    }
}

} // namespace tidemark
