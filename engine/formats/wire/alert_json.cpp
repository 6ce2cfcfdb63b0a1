#include "engine/formats/wire/alert_json.h"

#include "engine/formats/time/time_reader.h"
#include "engine/formats/wire/update_encoder.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace tidemark {
namespace {

std::string membersOf(const Alert::Case& one)
{
    // A predictor's output can be infinite, which JSON has no number for.
    const std::string value = std::isfinite(one.value) ? fmt::to_string(one.value) : "null";
    return fmt::format(R"("time":"{}",{}"value":{},"flag":{})", formatTime(one.time),
                       one.station.empty() ? "" : "\"station\":" + jsonString(one.station) + ",", value, one.flag);
}

std::string membersOfChange(const AlarmChange& change)
{
    const auto& [by, note, at] = change.signature;
    return fmt::format(R"(,"change":"{}","at":"{}")", change.name(), formatTime(at)) +
           (by.empty() ? "" : R"(,"by":)" + jsonString(by)) + (note.empty() ? "" : R"(,"note":)" + jsonString(note)) +
           (change.kind == AlarmChange::Kind::Muted ? R"(,"until":")" + formatTime(change.until) + '"' : "");
}

AlarmChange changeOf(const QJsonObject& object)
{
    const auto text = [&object](const char* key) { return object[key].toString().toStdString(); };
    const auto time = [&](const char* key) { return object.contains(key) ? TimeReader().read(text(key)) : Time(); };
    const auto* const name = std::ranges::find(AlarmChange::names, text("change"));
    if (name == AlarmChange::names.end()) {
        throw std::runtime_error("an alarm's change is of an unknown kind");
    }
    return {static_cast<AlarmChange::Kind>(name - AlarmChange::names.begin()),
            {text("by"), text("note"), time("at")},
            time("until")};
}

Alert::Case caseOf(const QJsonObject& object)
{
    return {TimeReader().read(object["time"].toString().toStdString()), object["station"].toString().toStdString(),
            object["value"].toDouble(std::nan("")), object["flag"].toInt()};
}

} // namespace

std::string channelMembers(const std::string& variable, const std::string& group)
{
    return (variable.empty() ? "" : R"("variable":)" + jsonString(variable) + ',') +
           (group.empty() ? "" : R"("group":)" + jsonString(group) + ',');
}

std::string toJson(const Alert& alert)
{
    const bool storm = alert.cases.size() > 1;
    std::string line =
        fmt::format(R"({{{},{}"{}":{},"count":{},"message":{})",
                    storm ? fmt::format(R"("time":"{}")", formatTime(alert.time())) : membersOf(alert.cases.front()),
                    channelMembers(alert.variable, alert.group), alert.byRule ? "rule" : "check",
                    jsonString(alert.cause), alert.cases.size(), jsonString(alert.message));
    line += alert.limits.empty() ? "" : R"(,"limits":)" + jsonString(alert.limits);
    line += alert.live ? R"(,"live":true)" : "";
    line += alert.source.empty() ? "" : R"(,"source":)" + jsonString(alert.source);
    line += alert.change ? membersOfChange(*alert.change) : "";
    if (storm) {
        std::vector<std::string> cases(alert.cases.size());
        std::ranges::transform(alert.cases, cases.begin(), membersOf);
        line += fmt::format(R"(,"alerts":[{{{}}}])", fmt::join(cases, "},{"));
    }
    return line + '}';
}

bool looksLikeAlert(std::string_view line)
{
    const auto has = [line](std::string_view text) { return line.find(text) != std::string_view::npos; };
    return line.starts_with('{') && has(R"("time":)") && (has(R"("check":)") || has(R"("rule":)")) &&
           has(R"("message":)");
}

Alert alertFromJson(std::string_view line)
{
    const QJsonObject object = QJsonDocument::fromJson(QByteArrayView(line).toByteArray()).object();
    if (!object.contains("message")) {
        throw std::runtime_error("an alert is not as it was written");
    }
    const bool byRule = object.contains("rule");
    Alert alert{object[byRule ? "rule" : "check"].toString().toStdString(),
                byRule,
                object["message"].toString().toStdString(),
                {},
                object["limits"].toString().toStdString(),
                object["live"].toBool(),
                object["variable"].toString().toStdString(),
                object["group"].toString().toStdString(),
                object["source"].toString().toStdString(),
                object.contains("change") ? std::optional(changeOf(object)) : std::nullopt};
    for (const QJsonValue one : object["alerts"].toArray()) {
        alert.cases.push_back(caseOf(one.toObject()));
    }
    if (alert.cases.empty()) {
        alert.cases.push_back(caseOf(object));
    }
    return alert;
}

} // namespace tidemark
