#include "engine/formats/records/mix_watch.h"

#include "engine/core/text.h"

#include <algorithm>

namespace tidemark {
namespace {

/// Records `step` as the direction, or returns false if that is known to be the opposite one.
bool keepsDirection(int& direction, int step)
{
    direction = direction == 0 ? step : direction;
    return step == 0 || step == direction;
}

template <class Value>
int stepFrom(const Value& before, const Value& after)
{
    return (before < after ? 1 : 0) - (after < before ? 1 : 0);
}

} // namespace

std::shared_ptr<MixWatch> MixWatch::ofVariable(const std::string& name)
{
    if (m_ofVariables.size() > 2 * maxVariables) {
        m_ofVariables.clear();
    }
    std::shared_ptr<MixWatch>& watch = m_ofVariables[name];
    if (!watch) {
        watch = std::make_shared<MixWatch>(m_medium);
        watch->m_sender = m_sender;
    }
    return watch;
}

MixWatch::Sender& MixWatch::sender()
{
    constexpr std::size_t mostSenders = 16'384;
    if (m_senders.size() > mostSenders) {
        m_senders.clear();
    }
    return m_senders[*m_sender];
}

const std::string* MixWatch::findConflict(const WatchedField& field, std::string_view text, std::optional<Time> time)
{
    constexpr std::size_t mostBytes = 256;
    text = text.substr(0, mostBytes);
    Seen& seen = (field.namesStation() ? sender().fields : m_variables)[field.name];
    if (seen.first.empty()) {
        seen = {std::string(text), std::string(text), time};
    }
    if (field.kind == WatchedField::Kind::StationOrSerial && !seen.isStation) {
        if ((text == seen.last && seen.shortKeys.empty()) || countsOn(seen, text, time)) {
            return nullptr;
        }
        seen.isStation = true;
        return text == seen.first ? &seen.last : &seen.first;
    }
    return text == seen.first ? nullptr : &seen.first;
}

/// Serial numbers move one way, and keys do not come again. With either, the times move one way.
bool MixWatch::countsOn(Seen& seen, std::string_view text, std::optional<Time> time) const
{
    constexpr std::uint64_t longRun = 10'000;
    if (seen.steps < longRun) { // After that, a step back is a counter that has started again.
        const std::optional<double> before = parseNumber(seen.last);
        const std::optional<double> now = parseNumber(text);
        const bool counts = before && now && seen.shortKeys.empty()
                                ? keepsDirection(seen.countDirection, stepFrom(*before, *now))
                                : isNewKey(seen, text, time);
        if (!counts ||
            (time && seen.lastTime && !keepsDirection(seen.timeDirection, stepFrom(*seen.lastTime, *time)))) {
            return false;
        }
    }
    ++seen.steps;
    seen.last = text;
    seen.lastTime = time;
    return true;
}

/// A short id is as likely a station's. Only a file can be read on to see whether it comes again, before any result.
bool MixWatch::isNewKey(Seen& seen, std::string_view text, std::optional<Time> time) const
{
    if (text.size() >= shortestLongKey) {
        return text != seen.first;
    }
    if (m_medium != Medium::File || !time) {
        return false;
    }
    const std::hash<std::string_view> hash;
    seen.shortKeys.insert(hash(seen.last));
    seen.likelyKeys += time != seen.lastTime && text.find_first_of("0123456789") != std::string_view::npos ? 1 : 0;
    return seen.shortKeys.insert(hash(text)).second;
}

bool MixWatch::isInDoubt(const WatchedField& field) const
{
    constexpr std::uint64_t fewestKeys = 9;
    const auto sender = m_senders.find(*m_sender);
    if (sender == m_senders.end()) {
        return false;
    }
    const auto found = sender->second.fields.find(field.name);
    if (found == sender->second.fields.end()) {
        return false;
    }
    const Seen& seen = found->second;
    const bool mayNameStations =
        !seen.shortKeys.empty() && (seen.likelyKeys < fewestKeys || 3 * seen.likelyKeys < 2 * seen.shortKeys.size());
    return mayNameStations || (seen.steps > 0 && seen.timeDirection == 0);
}

bool MixWatch::isOtherPlace(Location place, Time time)
{
    const bool oneOfMany = m_medium == Medium::Link || m_medium == Medium::Messages;
    return sender().places.isOther(place, time, oneOfMany ? 8 : 4096);
}

} // namespace tidemark
