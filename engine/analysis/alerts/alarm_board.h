#pragma once

#include "engine/analysis/alerts/alarm.h"
#include "engine/core/analysis_state.h"

#include <functional>
#include <map>
#include <memory>
#include <set>

namespace tidemark {

/// The engine's alarms. Only alerts change them, so whatever is recorded gives the same ones again: a finding makes its
/// alarms active, and an alert with a change does that to them.
class AlarmBoard {
public:
    /// Beyond these, the alarms that cleared first are dropped, and new conditions get alerts but no alarm.
    static constexpr std::size_t mostCleared = 1000;
    static constexpr std::size_t mostAlarms = 100'000;

    /// A recording without alarms does not tell when one clears, so its alerts make none.
    enum class Origin { Engine, Recording, RecordingWithoutAlarms };
    void take(const Alert& alert, Origin origin = Origin::Engine);
    bool isActive(const AlarmKey& key) const { return m_alarms.contains(key) && m_alarms.at(key).isActive(); }
    bool hasMutes() const { return m_mutes > 0; }
    bool isMuted(const Alert& alert) const;

    /// The alerts that carry the request out, at this time of the data. It leaves out the alarms that are not there,
    /// or that it would not change.
    std::vector<Alert> alertsFor(const AlarmRequest& request, Time dataClock) const;
    /// Whether the engine still watches for the condition, and it has not ended.
    using Holds = std::function<bool(const AlarmKey&)>;
    /// The alerts that clear the alarms whose conditions have ended, and end the mutings that are over. Each call looks
    /// at the next few thousand.
    std::vector<Alert> review(const Holds& holds, Time dataClock, Time now);

    /// It is the same object for as long as nothing changes.
    std::shared_ptr<const AlarmList> list() const;
    std::set<std::string, std::less<>> stationsOutOfService() const;

    /// Keeps only the stations that an operator has taken out, and not a recording.
    void startOver();
    void dropRecorded();
    /// Call it when the engine goes on by itself from what a recording has left.
    void adoptRecorded();
    void addTo(AnalysisState& saved) const;
    /// Takes the alarms of a recording's state in place of those recorded before. Returns false if the recording was
    /// made without alarms. Throws DamagedState.
    bool restore(const AnalysisState& saved);

private:
    static void raise(Alarm& alarm, const Alert& alert, const Alert::Case& one);
    void change(Alarm& alarm, const Alert& alert, Time time, bool isRecorded);
    void setMute(Alarm& alarm, std::optional<Time> until);
    void dropOldestCleared();
    void recountMutes();

    std::map<AlarmKey, Alarm> m_alarms;
    std::size_t m_mutes = 0;
    /// The last that review() has looked at.
    AlarmKey m_reviewed;
    std::size_t m_clearedSinceDrop = 0;
    /// Null after a change.
    mutable std::shared_ptr<const AlarmList> m_list;
};

} // namespace tidemark
