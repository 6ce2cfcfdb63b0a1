#pragma once

#include "engine/analysis/alerts/alert_dispatcher.h"
#include "engine/analysis/checks/station_checks.h"
#include "engine/analysis/forecast/forecaster.h"
#include "engine/analysis/prediction_settings.h"

namespace tidemark {

/// Takes the forecast, the checks and the rules through every update, one after another, so that what they find does
/// not depend on the batches. It lives on the engine thread.
class Analysis {
public:
    explicit Analysis(const Quantiles& quantiles) : m_quantiles(quantiles) {}

    /// Throws std::invalid_argument. A part whose settings stay the same keeps what it has learnt.
    void configure(const PredictionSettings& settings, const Fleet& fleet);
    /// The predictor's. Returns the text of a rule that has no subject now, or nothing.
    std::string setOutputs(const std::vector<std::string>& outputs);

    /// The findings are valid until the next call.
    Findings examine(const AppliedBatch& applied, bool live);

    /// The alerts that the passing of real time has brought. `listening` is whether a live station's silence is its
    /// own, and `lull` the time since the last update.
    std::vector<Alert> tick(Instant now, Duration lull, bool listening, const Fleet& fleet);
    /// The alerts that are held back for grouping, for when no more updates may come.
    std::vector<Alert> flush(bool byWallClockToo);
    /// Takes note of an alert in a recording. True if it raises that one itself.
    bool absorb(const Alert& recorded);

    /// For an engine that has gone over to another fleet. The checks keep the stations that are in both.
    void startOver(const Fleet& before, const Fleet& after);
    /// The expiry is among the settings that the state depends on. None if there is nothing to remember.
    std::vector<std::string> stateKeys(std::optional<Duration> expiry) const;
    AnalysisState save(const Fleet& fleet, std::optional<Duration> expiry);
    /// Takes the parts that have its own keys. Throws std::runtime_error if one is damaged, and then changes nothing.
    void restore(const AnalysisState& memory, const Fleet& fleet, std::optional<Duration> expiry);

    std::optional<ForecastStatus> forecast() const;
    /// Null if they are off.
    const StationChecks* checks() const { return m_checks ? &*m_checks : nullptr; }

private:
    enum class Part { Forecast, Checks, Alerts };

    std::vector<std::pair<Part, std::string>> parts(std::optional<Duration> expiry) const;
    void startChecks(const Fleet& fleet, const std::vector<StationId>& old);
    Findings findings() const;
    void check(const AppliedBatch& applied, std::size_t i, bool live, std::span<float> columns);
    void findSilences(AlertDispatcher::TimeBase clock, Time now, const Fleet& fleet);

    Quantiles m_quantiles;
    PredictionSettings m_settings;
    std::optional<Forecaster> m_forecaster;
    std::optional<StationChecks> m_checks;
    AlertDispatcher m_dispatcher;
    std::vector<std::string> m_columns;
    std::vector<float> m_values;
    std::vector<std::pair<std::size_t, Alert>> m_alerts;
    std::size_t m_outputs = 0;
    std::vector<Alert> m_found;
};

} // namespace tidemark
