#include "engine/analysis/alerts/alarm_board.h"

#include "engine/analysis/checks/check_settings.h"
#include "engine/analysis/saved_state.h"
#include "engine/core/series/channel_name.h"

#include <cereal/types/optional.hpp>
#include <fmt/format.h>

#include <ranges>

namespace tidemark {

// Recordings hold these bytes, so they are a file format.

template <typename Archive>
void serialize(Archive& archive, Signature& signature)
{
    archive(signature.by, signature.note, signature.at);
}

template <typename Archive>
void serialize(Archive& archive, Alarm& alarm)
{
    AlarmKey& key = alarm.key;
    archive(key.cause, key.subject, key.variable, key.group, key.byRule, alarm.message, alarm.value, alarm.flag,
            alarm.since, alarm.cleared, alarm.alerts, alarm.acknowledged, alarm.mutedUntil, alarm.muted);
}

namespace {

using Kind = AlarmChange::Kind;

constexpr const char* alarmsKey = "alarms: version 1";

AlarmKey keyOf(const Alert& alert, const Alert::Case& one)
{
    return {alert.cause, alert.source.empty() ? one.station : alert.source, alert.variable, alert.group, alert.byRule};
}

Alert alertOfChange(const Alarm& alarm, const AlarmChange& change, Time dataClock)
{
    const AlarmKey& key = alarm.key;
    const bool isOfSource = !key.byRule && key.cause == lostSourceCause;
    const std::string channel = ChannelName{key.variable, key.group}.text();
    const std::string what =
        change.kind == Kind::TakenOut || change.kind == Kind::PutBack
            ? key.subject
            : fmt::format("the alarm \"{}\"{}{}", key.cause, key.subject.empty() ? "" : " of " + key.subject,
                          channel.empty() ? "" : " (" + channel + ')');
    const auto& [by, note, at] = change.signature;
    const std::string until = formatTime(std::chrono::floor<std::chrono::seconds>(change.until));
    return {.cause = key.cause,
            .byRule = key.byRule,
            .message =
                fmt::format("{} is {}{}{}{}", what, change.name(), change.kind == Kind::Muted ? " until " + until : "",
                            by.empty() ? "" : " by " + by, note.empty() ? "" : ": " + note),
            .cases = {{dataClock, isOfSource ? "" : key.subject, alarm.value, alarm.flag}},
            .live = true,
            .variable = key.variable,
            .group = key.group,
            .source = isOfSource ? key.subject : "",
            .change = change};
}

bool wouldChange(const Alarm& alarm, Kind kind)
{
    if (kind == Kind::TakenOut || kind == Kind::PutBack) {
        return alarm.isOutOfService() == (kind == Kind::PutBack);
    }
    if (alarm.key.cause == maintenanceCause && !alarm.key.byRule) {
        return false;
    }
    return kind == Kind::Acknowledged || kind == Kind::Muted || (kind == Kind::Unmuted && alarm.mutedUntil);
}

/// A greater one is listed first.
auto urgencyOf(const Alarm* alarm)
{
    return std::tuple(alarm->needsAttention(), alarm->isActive(), alarm->isOutOfService(),
                      alarm->isActive() && alarm->flag != static_cast<int>(Flag::Suspect),
                      alarm->cleared.value_or(alarm->since));
}

} // namespace

void AlarmBoard::take(const Alert& alert, Origin origin)
{
    if (origin == Origin::RecordingWithoutAlarms) {
        return;
    }
    const bool raises = !alert.change || alert.change->kind == Kind::TakenOut;
    for (const Alert::Case& one : alert.cases) {
        const AlarmKey key = keyOf(alert, one);
        auto found = m_alarms.find(key);
        if (found == m_alarms.end() && raises && (alert.change || m_alarms.size() < mostAlarms)) {
            found = m_alarms.emplace(key, Alarm{key}).first;
        }
        if (found != m_alarms.end() && raises) {
            raise(found->second, alert, one);
            found->second.isRecorded = origin == Origin::Recording;
        }
        if (found != m_alarms.end() && alert.change) {
            change(found->second, alert, one.time, origin == Origin::Recording);
        }
    }
    m_list.reset();
    if (m_clearedSinceDrop > mostCleared / 10) {
        dropOldestCleared();
    }
}

void AlarmBoard::raise(Alarm& alarm, const Alert& alert, const Alert::Case& one)
{
    alarm.since = alarm.alerts == 0 || alarm.cleared ? one.time : alarm.since;
    alarm.message = alert.cases.size() == 1 ? alert.message : "";
    alarm.value = one.value;
    alarm.flag = one.flag;
    alarm.cleared.reset();
    alarm.acknowledged.reset();
    ++alarm.alerts;
}

void AlarmBoard::change(Alarm& alarm, const Alert& alert, Time time, bool isRecorded)
{
    const AlarmChange& change = *alert.change;
    if (change.kind == Kind::Cleared && isRecorded && !alarm.isRecorded) { // The replay judges that one itself.
        return;
    }
    if (change.kind == Kind::Muted || change.kind == Kind::Unmuted) {
        setMute(alarm, change.kind == Kind::Muted ? std::optional(change.until) : std::nullopt);
        alarm.muted = change.signature;
        alarm.isMuteRecorded = isRecorded;
    } else if (change.kind != Kind::Cleared) {
        alarm.acknowledged = change.signature;
    }
    if (change.kind == Kind::Cleared || change.kind == Kind::PutBack) {
        alarm.cleared = time;
        alarm.message = change.kind == Kind::PutBack ? alert.message : alarm.message;
        ++m_clearedSinceDrop;
    }
}

void AlarmBoard::setMute(Alarm& alarm, std::optional<Time> until)
{
    m_mutes = m_mutes - (alarm.mutedUntil ? 1 : 0) + (until ? 1 : 0);
    alarm.mutedUntil = until;
    m_list.reset();
}

/// A muted one stays, since it would otherwise come back without its muting.
void AlarmBoard::dropOldestCleared()
{
    m_clearedSinceDrop = 0;
    std::vector<decltype(m_alarms)::iterator> cleared;
    for (auto alarm = m_alarms.begin(); alarm != m_alarms.end(); ++alarm) {
        if (alarm->second.cleared && !alarm->second.mutedUntil) {
            cleared.push_back(alarm);
        }
    }
    std::ranges::stable_sort(cleared, std::greater(), [](const auto& alarm) { return alarm->second.cleared; });
    for (const auto& alarm : cleared | std::views::drop(mostCleared)) {
        m_alarms.erase(alarm);
    }
}

bool AlarmBoard::isMuted(const Alert& alert) const
{
    return hasMutes() && !alert.change && std::ranges::all_of(alert.cases, [&](const Alert::Case& one) {
               const auto found = m_alarms.find(keyOf(alert, one));
               return found != m_alarms.end() && found->second.mutedUntil;
           });
}

std::vector<Alert> AlarmBoard::alertsFor(const AlarmRequest& request, Time dataClock) const
{
    const Kind kind = request.change.kind;
    const bool isOfStation = kind == Kind::TakenOut || kind == Kind::PutBack;
    std::set<AlarmKey> keys;
    for (const AlarmKey& key : request.alarms) {
        keys.insert(isOfStation ? AlarmKey{std::string(maintenanceCause), key.subject} : key);
    }
    std::vector<Alert> alerts;
    for (const AlarmKey& key : keys) {
        const auto found = m_alarms.find(key);
        const Alarm inService{.key = key, .flag = static_cast<int>(Flag::Missing), .cleared = dataClock};
        const Alarm& alarm = found != m_alarms.end() ? found->second : inService;
        if ((found != m_alarms.end() || (isOfStation && !key.subject.empty())) && wouldChange(alarm, kind)) {
            alerts.push_back(alertOfChange(alarm, request.change, dataClock));
        }
    }
    return alerts;
}

std::vector<Alert> AlarmBoard::review(const Holds& holds, Time dataClock, Time now)
{
    constexpr std::size_t mostAtOnce = 5000;
    std::vector<Alert> alerts;
    auto next = m_alarms.upper_bound(m_reviewed);
    for (std::size_t count = std::min(m_alarms.size(), mostAtOnce); count > 0; --count, ++next) {
        next = next == m_alarms.end() ? m_alarms.begin() : next;
        const auto& [key, alarm] = *next;
        if (count == 1) {
            m_reviewed = key;
        }
        if (alarm.mutedUntil && *alarm.mutedUntil <= now && !alarm.isMuteRecorded) {
            alerts.push_back(alertOfChange(alarm, {Kind::Unmuted, {"", "", now}}, dataClock));
        }
        if (!alarm.isActive() || alarm.isOutOfService() || alarm.isRecorded || holds(key)) {
            continue;
        }
        Alert alert = alertOfChange(alarm, {Kind::Cleared, {"", "", now}}, dataClock);
        // The stations of one storm clear together too.
        if (Alert* const last = alerts.empty() ? nullptr : &alerts.back();
            last != nullptr && last->clearsAlarms() && keyOf(*last, alert.cases.front()) == key) {
            last->cases.push_back(alert.cases.front());
            last->message = fmt::format("{} alarms \"{}\" are cleared", last->cases.size(), key.cause);
        } else {
            alerts.push_back(std::move(alert));
        }
    }
    return alerts;
}

std::shared_ptr<const AlarmList> AlarmBoard::list() const
{
    if (m_list) {
        return m_list;
    }
    auto list = std::make_shared<AlarmList>();
    std::vector<const Alarm*> all;
    for (const auto& [key, alarm] : m_alarms) {
        all.push_back(&alarm);
        AlarmCounts& counts = list->counts;
        if (alarm.isOutOfService()) {
            ++counts.outOfService;
        } else if (alarm.needsAttention()) {
            ++counts.needingAttention;
        } else if (alarm.isActive()) {
            ++(alarm.mutedUntil ? counts.muted : counts.acknowledged);
        }
    }
    std::ranges::stable_sort(all, std::greater(), urgencyOf);
    for (const Alarm* const alarm : all | std::views::take(AlarmList::mostListed)) {
        list->alarms.push_back(*alarm);
    }
    return m_list = list;
}

std::set<std::string, std::less<>> AlarmBoard::stationsOutOfService() const
{
    std::set<std::string, std::less<>> stations;
    for (auto alarm = m_alarms.lower_bound({std::string(maintenanceCause)});
         alarm != m_alarms.end() && alarm->first.cause == maintenanceCause; ++alarm) {
        if (alarm->second.isOutOfService()) {
            stations.insert(alarm->first.subject);
        }
    }
    return stations;
}

void AlarmBoard::startOver()
{
    std::erase_if(m_alarms,
                  [](const auto& alarm) { return alarm.second.isRecorded || !alarm.second.isOutOfService(); });
    recountMutes();
}

void AlarmBoard::dropRecorded()
{
    std::erase_if(m_alarms, [](const auto& alarm) { return alarm.second.isRecorded; });
    for (auto& [key, alarm] : m_alarms) {
        alarm.mutedUntil = alarm.isMuteRecorded ? std::nullopt : alarm.mutedUntil;
    }
    recountMutes();
}

void AlarmBoard::recountMutes()
{
    m_mutes = static_cast<std::size_t>(
        std::ranges::count_if(m_alarms, [](const auto& alarm) { return alarm.second.mutedUntil.has_value(); }));
    m_list.reset();
}

void AlarmBoard::adoptRecorded()
{
    for (auto& [key, alarm] : m_alarms) {
        alarm.isRecorded = alarm.isMuteRecorded = false;
    }
    m_list.reset();
}

void AlarmBoard::addTo(AnalysisState& saved) const
{
    const auto values = m_alarms | std::views::values;
    const std::vector<Alarm> all(values.begin(), values.end());
    addPart(alarmsKey, writeState([&all](auto& archive) { archive(all); }), saved);
}

bool AlarmBoard::restore(const AnalysisState& saved)
{
    const auto key = std::ranges::find(saved.keys, alarmsKey);
    if (key == saved.keys.end()) {
        return false;
    }
    std::vector<Alarm> all;
    readState(bytesOfPart(saved, static_cast<std::size_t>(key - saved.keys.begin())), 0,
              [&all](auto& archive) { archive(all); });
    dropRecorded();
    for (Alarm& alarm : all) {
        alarm.isRecorded = alarm.isMuteRecorded = true;
        if (const auto [own, isNew] = m_alarms.emplace(alarm.key, alarm); !isNew && !own->second.isOutOfService()) {
            own->second = alarm;
        }
    }
    recountMutes();
    return true;
}

} // namespace tidemark
