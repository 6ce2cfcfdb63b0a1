#pragma once

#include "engine/analysis/alerts/alarm.h"
#include "engine/analysis/checks/station_checks.h"
#include "engine/analysis/examination.h"
#include "engine/analysis/forecast/forecaster.h"
#include "engine/analysis/forecast/stations/station_forecaster.h"
#include "engine/analysis/forecast/stations/station_observer.h"
#include "engine/analysis/group_silence_limits.h"
#include "engine/analysis/optional_box.h"
#include "engine/analysis/prediction_settings.h"
#include <memory>

namespace tidemark {

/// Runs the forecast, the checks and the rules on each update of one channel in turn, so that the findings do not
/// depend on how updates are batched.
///
/// A station in a group is checked in two channels. Its readings raise alerts in the group's, and its silence in the
/// whole fleet's, whose clock goes on when a whole group falls silent.
///
/// A batch goes through the passes from findStationMedians() to conclude(), in the order below. Each pass may have
/// another batch on another thread, while the engine thread calls advanceClock() and begin(). The other functions are
/// for when no batch is under way.
class Analysis {
public:
    /// All channels share their clocks.
    explicit Analysis(const Quantiles& quantiles, ChannelName channel = {},
                      std::shared_ptr<LiveClocks> clocks = std::make_shared<LiveClocks>())
        : m_quantiles(quantiles), m_channel(std::move(channel)), m_clocks(std::move(clocks))
    {
    }

    /// The settings must be valid. A part whose settings stay the same keeps what it has learnt.
    /// Rules and limits know a variable that has no name as `valueName`.
    void configure(const PredictionSettings& all, const Fleet& fleet, const std::string& valueName = {});
    /// Sets the names of the predictor's outputs. Returns the text of a rule whose subject no longer exists, or "".
    std::string setOutputs(const std::vector<std::string>& outputs);
    /// The same answer for other rules than its own.
    std::string ruleWithoutSubject(const std::vector<std::string>& rules) const;

    /// Call it before each batch and each tick. See LiveClocks::advance().
    void advanceClock(Instant now, bool paused, std::span<const SourceWait> waits)
    {
        m_clocks->advance(now, paused, waits);
    }
    Time listeningTime() const { return m_clocks->common().now(); }
    /// The listening time since the last batch.
    Duration idle() const { return elapsed(m_lastBatch, listeningTime()); }

    /// `othersWaitSince` is the arrival of the oldest update that waits at another live source, or Instant::max().
    void begin(Examination& examination, bool live, std::span<const LateArrival> late, Instant othersWaitSince) const;
    /// Takes them from the index's results where it can.
    void findStationMedians(const AppliedBatch& applied, Examination& examination) const;
    void compareWithNeighbours(const AppliedBatch& applied, Examination& examination);
    void rank(const AppliedBatch& applied, Examination& examination);
    void check(const AppliedBatch& applied, Examination& examination);
    void watchSilences(const AppliedBatch& applied, Examination& examination);
    void observeStations(const AppliedBatch& applied, Examination& examination);
    /// Runs the forecasts and the rules, and groups their alerts with those of the checks.
    void conclude(const AppliedBatch& applied, Examination& examination);

    /// Returns the alerts that are due by the wall clock. `listening` is false if no source is live or updates are
    /// waiting, since a silence may then be only apparent.
    std::vector<Alert> tick(bool listening, const Fleet& fleet);
    /// Returns the alerts that are held back for grouping. Call it when no more updates may come.
    std::vector<Alert> flush(bool byWallClockToo);
    /// Returns those that wait for the data's clock, and lets their storms go on. Call it when live sources pause.
    std::vector<Alert> releaseHeld();
    /// Takes note of an alert read from a recording. Returns true if the analysis raises that alert itself.
    bool noteRecordedAlert(const Alert& recorded, const Fleet& fleet, bool sourceReadsDirection);
    /// Takes note of the keys of an analysis state read from a recording. They tell which checks the recorded run had.
    void noteRecordedKeys(std::vector<std::string> keys);

    /// Call it when the fleet is that of an earlier run, whose live sources are about to go on. `isActive` tells of
    /// that run's alarms.
    void resume(const Fleet& fleet, const std::function<bool(const AlarmKey&)>& isActive);

    /// Call it when the engine replaces its fleet. The checks keep the stations that are equal in both fleets.
    void startOver(const Fleet& before, const Fleet& after);
    /// `oldIds` is the result of Fleet::renumber().
    void renumber(const std::vector<StationId>& oldIds);
    /// Returns the keys that save() would give. The expiry is among the settings that the state depends on.
    std::vector<std::string> stateKeys(std::optional<Duration> expiry) const;
    AnalysisState save(const Fleet& fleet, std::optional<Duration> expiry) const;
    /// Restores the parts whose keys are among stateKeys(). If one is damaged, it throws DamagedState and changes
    /// nothing.
    void restore(const AnalysisState& saved, const Fleet& fleet, std::optional<Duration> expiry);

    std::optional<ForecastStatus> forecast() const;
    std::optional<ForecastStatus> stationForecast() const;
    std::optional<StationOutlook> outlookOf(StationId id) const;
    /// Whether it does so where stations have positions. Any thread may ask.
    bool comparesWithNeighbours() const { return m_checks && m_checks->settings().runs(Check::Neighbours); }
    /// Whether the condition that has raised an alarm still holds, and a check or rule watches for it.
    bool holds(const AlarmKey& alarm, const Fleet& fleet) const;
    /// Null if the checks are off.
    const StationChecks* checks() const { return m_checks ? &*m_checks : nullptr; }

private:
    using TimeBase = AlertDispatcher::TimeBase;
    enum class Part { Forecast, StationForecast, Checks, Alerts };

    std::vector<std::pair<Part, std::string>> parts(std::optional<Duration> expiry, int version) const;
    std::string savePart(Part part, const Fleet& fleet) const;
    void restorePart(Part part, std::string bytes, int version, const Fleet& fleet);
    void label(Alert& alert) const;
    std::vector<Alert> takeReadyAlerts();
    CheckSettings checkSettings() const;
    bool isVoidForDirection(const Alert& alert, bool sourceReadsDirection) const;
    Forecaster& forecaster();
    void startChecks(const Fleet& fleet, const std::vector<StationId>& old);
    void tellChecksOfRecordedKeys();
    bool showsVerdicts() const { return m_settings.checks && m_settings.flags; }
    std::size_t verdictColumns() const { return flagColumns.size() + (m_showsNeighbours ? 1 : 0); }
    Forecast forecastStation(const AppliedBatch& applied, std::size_t i, Examination& examination);
    void checkUpdate(const AppliedBatch& applied, std::size_t i, Examination& examination);
    void hearUpdate(const AppliedBatch& applied, std::size_t i, const std::optional<Arrival>& arrival,
                    Examination& examination);
    void findSilences(TimeBase base, Time now, StationNames::View names, const auto& raise,
                      const SilenceCheck::WaitedBy& waitedBy = {});
    void raiseSilencesByWallClock(const Fleet& fleet);
    Duration stormPeriod(TimeBase base) const;
    void concludeWithdrawal(const AppliedBatch& applied, std::size_t i);
    void followClock(const Step& step);
    void concludeUpdate(const AppliedBatch& applied, std::size_t i, const Forecast& ofStation,
                        Examination& examination);

    /// What different threads write to is this far apart, so that they share no cache line.
    static constexpr std::size_t apart = 128;

    Quantiles m_quantiles;
    ChannelName m_channel;
    bool m_isDirection = false;
    /// It is the same in all channels, whose rows must have the same columns.
    bool m_showsNeighbours = false;
    /// It was given no horizon, and no rule needs it.
    bool m_stationForecastIsOptional = false;
    /// Those of this channel.
    PredictionSettings m_settings;
    std::vector<std::string> m_columns;
    std::size_t m_outputCount = 0;
    std::vector<std::string> m_recordedKeys;
    std::shared_ptr<LiveClocks> m_clocks;

    /// It belongs to observeStations(), and is made when it is first used.
    alignas(apart) OptionalBox<StationObserver> m_stationObserver;

    // These belong to check(), but for the ranks, the neighbours and the silence check within the checks.
    alignas(apart) OptionalBox<StationChecks> m_checks;
    std::vector<Alert> m_found;

    /// It belongs to watchSilences(), and is there only if a limit names a group.
    OptionalBox<GroupSilenceLimits> m_silenceLimits;

    // These belong to conclude().
    /// It is large, so it is made when it is first used, and dropped when a group loses its last station.
    alignas(apart) OptionalBox<Forecaster> m_forecaster;
    /// It is there while the observations have a horizon.
    OptionalBox<StationForecaster> m_stationForecaster;
    AlertDispatcher m_dispatcher;
    Time m_lastBatch;
    /// When an update last came that was not behind the data's clock. A slow sender does not end a lull.
    Time m_lastCurrentUpdate;
    /// The last batch ended within a broker's backlog.
    bool m_catchingUp = false;
};

} // namespace tidemark
