#include "app/summary.h"

#include "app/channel_report.h"
#include "app/output_file.h"
#include "app/standard_error.h"
#include "engine/core/terminal_text.h"
#include "ui/models/display_text.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/format.h>

namespace tidemark {
namespace {

QJsonArray describe(const std::vector<SourceStatus>& sources)
{
    QJsonArray entries;
    for (const SourceStatus& source : sources) {
        entries.append(QJsonObject{{"source", titleOf(source.spec).c_str()},
                                   {"received", static_cast<qint64>(source.received)},
                                   {"updates", static_cast<qint64>(source.applied)},
                                   {"skipped", static_cast<qint64>(source.losses.skipped)},
                                   {"dropped", static_cast<qint64>(source.losses.dropped)},
                                   {"refused_senders", static_cast<qint64>(source.losses.refusedSenders)},
                                   {"bytes", static_cast<qint64>(source.bytes)},
                                   {"last_error", (source.error.empty() ? source.lastError : source.error).c_str()}});
    }
    return entries;
}

QJsonObject describe(const ForecastStatus& forecast)
{
    const ForecastScore& score = forecast.score;
    const std::optional<double> relative = score.relativeError();
    return {{"horizon_s", forecast.horizon ? QJsonValue(toSeconds(*forecast.horizon)) : QJsonValue()},
            {"scored", static_cast<qint64>(score.forecasts)},
            {"relative_error", relative ? QJsonValue(*relative) : QJsonValue()},
            {"coverage", score.forecasts > 0 ? QJsonValue(score.coverage()) : QJsonValue()}};
}

std::string forecastText(std::string_view which, const std::string& variable, const ForecastStatus& forecast)
{
    return fmt::format("{}{}{}: {}\n", which, variable.empty() ? "" : " of " + escapeControls(variable),
                       forecast.horizon ? " " + formatDuration(*forecast.horizon) + " ahead" : "",
                       forecast.score.forecasts > 0 || forecast.hasGivenUp
                           ? forecast.describe()
                           : "the input ended before any could be scored");
}

using ForecastsOfVariables = std::vector<std::pair<std::string, ForecastStatus>>;

std::string forecastsText(std::string_view which, const std::optional<ForecastStatus>& unnamed,
                          const ForecastsOfVariables& named)
{
    std::string text = unnamed ? forecastText(which, "", *unnamed) : "";
    for (const auto& [variable, forecast] : named) {
        text += forecastText(which, variable, forecast);
    }
    return text;
}

void addForecasts(const QString& key, const std::optional<ForecastStatus>& unnamed, const ForecastsOfVariables& named,
                  QJsonObject& summary)
{
    if (unnamed) {
        summary[key] = describe(*unnamed);
    }
    QJsonObject ofVariables;
    for (const auto& [variable, forecast] : named) {
        ofVariables[QString::fromStdString(variable)] = describe(forecast);
    }
    if (!ofVariables.empty()) {
        summary[key + 's'] = ofVariables;
    }
}

void describe(const PredictionStatus& status, QJsonObject& summary)
{
    addForecasts("forecast", status.forecast, status.forecastsOfVariables, summary);
    addForecasts("station_forecast", status.stationForecast, status.stationForecastsOfVariables, summary);
    if (status.settings.checks) {
        summary["flagged"] = qint64{status.flagged};
    }
    summary["alerts"] = static_cast<qint64>(status.alerts);
}

} // namespace

std::string summaryText(const Totals& totals, bool expires)
{
    std::string text = fmt::format("{} updates in {:.3f} s ({:.0f} a second); {} stations, {} readings held\n",
                                   totals.updates, totals.seconds, static_cast<double>(totals.updates) / totals.seconds,
                                   totals.stations, totals.readingsHeld);
    text += fmt::format("latency: p50 {:.1f} us, p99 {:.1f} us, max {:.1f} us\n", totals.latency.p50Us,
                        totals.latency.p99Us, totals.latency.maxUs);
    text += fmt::format("skipped: {}, dropped: {}, missing readings: {}\n", totals.losses.skipped,
                        totals.losses.dropped, totals.losses.missing);
    if (totals.refused > 0) {
        text += fmt::format("refused: {} of the dropped updates, whose stations --memory had no room for\n",
                            totals.refused);
    }
    if (totals.losses.refusedSenders > 0) {
        text += fmt::format("senders turned away or disconnected: {}\n", totals.losses.refusedSenders);
    }
    if (const std::optional<LatencyDeadline>& deadline = totals.deadline) {
        text += fmt::format("deadline of {}: {} of {} updates missed it\n", formatDuration(deadline->limit),
                            deadline->misses, deadline->updates);
    }
    if (totals.staleStations > 0) {
        text += fmt::format("stale stations, silent for ten times their usual gap: {}{}\n", totals.staleStations,
                            expires ? "" : "; their readings still count, unless --expire withdraws them");
    }
    return text;
}

std::string rosterText(const std::vector<std::string>& missingStations)
{
    return missingStations.empty() ? ""
                                   : fmt::format("missing stations, on the roster but without an update: {} ({})\n",
                                                 missingStations.size(), listInQuotes(missingStations));
}

std::string predictionText(const PredictionStatus& status, const Totals& totals)
{
    std::string text = forecastsText("forecast", status.forecast, status.forecastsOfVariables) +
                       forecastsText("station forecast", status.stationForecast, status.stationForecastsOfVariables);
    if (status.settings.checks && status.settings.namesNeighbours() && !status.hasLocations) {
        text += "neighbours: not evaluated, since no station has a position\n";
    }
    if (status.settings.checks) {
        text += fmt::format("alerts: {}; stations flagged: {} of {} ({:.1f}%)\n", status.alerts, status.flagged,
                            totals.stations, 100.0 * status.flagged / std::max(totals.stations, 1U));
    } else if (status.alerts > 0 || !status.settings.rules.empty()) {
        text += fmt::format("alerts: {}\n", status.alerts);
    }
    return text;
}

void writeSummaryFile(const std::string& path, const Totals& totals, Engine& engine, const MonitorOutputs& outputs)
{
    if (path.empty()) {
        return;
    }
    const auto [backend, faults] = engine.backendStatus();
    QJsonObject summary{
        {"backend", backend.name().c_str()},
        {"device", backend.device.c_str()},
        {"sources", describe(engine.sources())},
        {"received", static_cast<qint64>(totals.received)},
        {"updates", static_cast<qint64>(totals.updates)},
        {"skipped", static_cast<qint64>(totals.losses.skipped)},
        {"dropped", static_cast<qint64>(totals.losses.dropped)},
        {"refused", static_cast<qint64>(totals.refused)},
        {"refused_senders", static_cast<qint64>(totals.losses.refusedSenders)},
        {"gpu_faults", QJsonArray::fromStringList(toQt(faults))},
        {"missing", static_cast<qint64>(totals.losses.missing)},
        {"stations", qint64{totals.stations}},
        {"stale", qint64{totals.staleStations}},
        {"readings", qint64{totals.readingsHeld}},
        {"seconds", totals.seconds},
        {"latency_us",
         QJsonObject{{"p50", totals.latency.p50Us}, {"p99", totals.latency.p99Us}, {"max", totals.latency.maxUs}}}};
    describe(engine.prediction(), summary);
    if (engine.settings().roster) {
        summary["missing_stations"] = QJsonArray::fromStringList(toQt(missingStations(engine)));
    }
    if (totals.deadline) {
        summary["deadline_misses"] = static_cast<qint64>(totals.deadline->misses);
    }
    if (const std::optional<RecordingStatus> recording = engine.recording()) {
        summary["recorded"] = static_cast<qint64>(recording->updates);
        summary["unrecorded"] = static_cast<qint64>(recording->lost);
    }
    if (const AlertOutput* const alerts = outputs.alerts()) {
        summary["unwritten_alerts"] = static_cast<qint64>(alerts->unwritten());
    }
    if (const std::optional<std::uint64_t> unsent = outputs.unsentAlerts()) {
        summary["unsent_alerts"] = static_cast<qint64>(*unsent);
    }
    if (const Publisher* const publisher = outputs.publisher()) {
        summary["published"] = static_cast<qint64>(publisher->sender().sent());
        summary["unpublished"] = static_cast<qint64>(publisher->sender().unsent());
    }
    writeFile(path, escapeControlsInJson(QJsonDocument(summary).toJson().toStdString()));
}

bool reportFailures(Engine& engine)
{
    std::vector<std::string> errors = {engine.error()};
    for (const SourceStatus& source : engine.sources()) {
        errors.push_back(source.error);
    }
    if (const std::optional<RecordingStatus> recording = engine.recording(); recording && !recording->error.empty()) {
        errors.push_back(
            fmt::format("{} is incomplete: {} updates were not recorded", recording->path, recording->lost));
    }
    std::erase(errors, "");
    for (const std::string& error : errors) {
        printMessage("tidemark: " + error);
    }
    return !errors.empty();
}

} // namespace tidemark
