#include "ui/models/display_text.h"

#include "engine/core/text.h"
#include "engine/formats/units/named_unit.h"
#include "engine/formats/units/unit_text.h"

#include <QDateTime>
#include <QFileInfo>
#include <QLocale>
#include <QStringList>

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tidemark {
namespace {

using State = SourceStatus::State;

QLocale english()
{
    return {QLocale::English, QLocale::UnitedStates};
}

QString shortNumber(double number)
{
    return QString::number(number, number < 9.95 ? 'g' : 'f', number < 9.95 ? 2 : 0);
}

QString labelOf(const Layout& layout)
{
    const QString unit = QString::fromStdString(plainUnit(layout.unit));
    QStringList names;
    for (const std::string& name : layout.values) { // "Temp (°C) S/N: 7" is shown as "Temp (°C)".
        const bool hasUnit = !unit.isEmpty() && plainUnit(unitInName(name)) == plainUnit(layout.unit);
        const std::string_view stem = unit.isEmpty() ? name : nameWithoutUnit(name); // Its unit may be converted.
        const std::string shown =
            hasUnit && stem == name ? name.substr(0, name.find_first_of("([")) : std::string(stem);
        names << QString::fromStdString(shown).trimmed();
    }
    return names.join(", ") + (unit.isEmpty() ? "" : " (" + unit + ")");
}

/// The error or the present activity comes first, then the messages, then the events from the latest back.
QString liveDetailsText(const SourceStatus& source)
{
    std::vector<std::string> lines;
    if (!source.error.empty()) {
        lines.push_back(source.error);
    } else if (!source.ended()) {
        const std::string& format = source.info.layout.format;
        lines.push_back(source.activity + (source.activity.empty() || format.empty() ? "" : "; ") + format);
    }
    if (source.error.empty() && !source.lastError.empty()) {
        lines.push_back("Last error: " + source.lastError);
    }
    std::ranges::copy_if(source.messages, std::back_inserter(lines),
                         [&](const std::string& message) { return message != source.lastError; });
    if (source.events.size() > 1) {
        lines.emplace_back("\nLatest first:");
        lines.insert(lines.end(), source.events.rbegin(), source.events.rend());
    }
    std::erase(lines, "");
    return toQt(lines).join('\n');
}

} // namespace

QStringList toQt(const std::vector<std::string>& texts)
{
    QStringList list;
    for (const std::string& text : texts) {
        list << QString::fromStdString(text);
    }
    return list;
}

std::vector<std::string> fromQt(const QStringList& texts)
{
    std::vector<std::string> list(texts.size());
    std::ranges::transform(texts, list.begin(), &QString::toStdString);
    return list;
}

QString printable(const std::string& text)
{
    QString shown = QString::fromStdString(text);
    std::ranges::replace_if(
        shown, [](QChar c) { return c.category() == QChar::Other_Control || c.isNonCharacter(); }, QChar(' '));
    return shown;
}

QString fileNameOf(const RecordingStatus& recording)
{
    return QFileInfo(QString::fromStdString(recording.path)).fileName();
}

QString countText(std::uint64_t count)
{
    return english().toString(static_cast<qulonglong>(count));
}

QString countText(std::uint64_t count, const QString& noun)
{
    return countText(count) + ' ' + noun + (count == 1 ? "" : "s");
}

QString numberText(double number, int digits)
{
    if (std::abs(number) >= std::pow(10, digits - 1) && std::abs(number) < 1e9) {
        return QString::number(number, 'f', 0);
    }
    return std::isnan(number) ? QString() : QString::number(number, 'g', digits);
}

QString scaledText(double number, double span, int digits)
{
    return numberText(number, std::max(digits, digitsToShow(number, span, digits - 1)));
}

QString readingText(double reading)
{
    return std::isnan(reading) ? QString() : QString::fromStdString(fmt::to_string(reading));
}

QString legendText(double reading)
{
    return std::abs(reading) < 1000 && fitsFloat(reading) ? numberText(reading, 5) : readingText(reading);
}

QString timeText(Time time, bool local)
{
    const QDateTime here = QDateTime::fromSecsSinceEpoch(
        std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count(), local ? Qt::LocalTime : Qt::UTC);
    return QString::fromStdString(formatTime(time + std::chrono::seconds(here.offsetFromUtc())))
        .replace('T', ' ')
        .replace('Z', ' ' + here.timeZoneAbbreviation());
}

QString latencyText(double microseconds)
{
    if (microseconds < 999.5) {
        return QString::number(microseconds, 'g', 3) + " µs";
    }
    const double seconds = microseconds / 1e6;
    if (seconds < 0.9995) {
        return QString::number(seconds * 1000, 'g', 3) + " ms";
    }
    return QString::number(seconds, seconds < 100 ? 'g' : 'f', seconds < 100 ? 3 : 0) + " s";
}

QString ageText(double seconds)
{
    if (std::isnan(seconds)) {
        return {};
    }
    for (const auto& [size, from, unit] :
         {std::tuple(86'400.0, 2.0, " d"), {3600.0, 1.5, " h"}, {60.0, 1.5, " min"}, {1.0, 1.0, " s"}}) {
        if (seconds >= size * from) {
            return shortNumber(seconds / size) + unit;
        }
    }
    return seconds < 0.0005 ? "0 s" : QString::number(seconds * 1000, 'f', 0) + " ms";
}

QString rateText(double perSecond)
{
    if (perSecond == 0) {
        return "0";
    }
    for (const auto& [size, unit] : {std::pair(1.0, "/s"), {60.0, "/min"}, {3600.0, "/h"}}) {
        if (perSecond * size >= 0.95) {
            return shortNumber(perSecond * size) + unit;
        }
    }
    return std::isnan(perSecond) ? QString() : shortNumber(perSecond * 86'400) + "/d";
}

QString bytesText(std::size_t bytes)
{
    return english().formattedDataSize(static_cast<qint64>(bytes), 1);
}

QString plainToolTip(const QString& text)
{
    return "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QString stateText(const SourceStatus& source)
{
    const std::optional<TimeSpan>& span = source.info.span;
    const double played = span && source.position ? std::clamp(span->fractionAt(*source.position), 0.0, 1.0) : 0;
    switch (source.state) {
    case State::Opening:
        return source.live ? "opening" : QString("reading %1%").arg(static_cast<int>(source.loaded * 100));
    case State::Running:
        return span ? QString("playing %1%").arg(static_cast<int>(played * 100)) : "running";
    case State::Waiting:
        return "retrying";
    case State::Paused:
        return "paused";
    case State::Finished:
        return "finished";
    case State::Failed:
        break;
    }
    return "failed";
}

QString countersText(const SourceStatus& source)
{
    const double rate = source.updatesPerSecond;
    const Losses& lost = source.losses;
    return QString("%1 a second, %2 received\nSkipped: %3, dropped: %4%5")
        .arg(rate >= 10 ? countText(std::llround(rate)) : QString::number(rate, 'g', 2), bytesText(source.bytes),
             countText(lost.skipped), countText(lost.dropped),
             lost.missing > 0 ? "\nMissing readings: " + countText(lost.missing) : "");
}

QString detailsText(const SourceStatus& source, const Snapshot& snapshot)
{
    if (source.live) {
        return liveDetailsText(source);
    }
    QStringList lines;
    if (!source.error.empty()) {
        lines << QString::fromStdString(source.error);
    } else if (!source.info.layout.format.empty()) {
        const double speed = source.speed;
        const QString pace = speed == maxSpeed ? "full speed"
                                               : (speed >= 100 ? countText(std::llround(std::min(speed, 1e18)))
                                                               : QString::number(speed, 'g', 3)) +
                                                     "× real time";
        lines << QString::fromStdString(source.info.layout.format) + ", played at " + pace + ".";
    }
    if (snapshot.sources.size() > 1 && source.state == State::Running && source.info.span &&
        source.info.span->last < snapshot.totals.clock) {
        lines << "Another source has taken the clock past all of this one's times, so the fleet's plot does not "
                 "advance. Remove that source, then play this one from its start.";
    }
    if (const Losses& lost = source.losses; lost.skipped + lost.dropped + lost.missing > 0) {
        lines << QString("Skipped: %1, dropped: %2, missing readings: %3.")
                     .arg(countText(lost.skipped), countText(lost.dropped), countText(lost.missing));
    }
    lines << toQt(source.messages);
    return lines.join('\n');
}

QString valueLabel(const Snapshot& snapshot)
{
    return valueLabel(snapshot.sources, snapshot.channel.variable);
}

QString channelText(const std::vector<SourceStatus>& sources, const ChannelName& channel)
{
    const std::string variable = channel.variable.empty() ? valueLabel(sources, "").toStdString() : channel.variable;
    return printable(ChannelName{variable, channel.group}.text());
}

QString valueLabel(const std::vector<SourceStatus>& sources, const std::string& variable)
{
    if (!variable.empty()) {
        Layout alone;
        alone.values = {variable};
        for (const SourceStatus& source : sources) {
            const std::vector<Variable>& own = source.info.layout.variables;
            const auto found = std::ranges::find(own, variable, &Variable::name);
            alone.unit = alone.unit.empty() && found != own.end() ? found->unit : alone.unit;
        }
        return labelOf(alone);
    }
    QStringList labels;
    for (const SourceStatus& source : sources) {
        labels << (source.info.layout.variables.empty() ? labelOf(source.info.layout) : QString());
    }
    labels.removeAll(QString());
    labels.removeDuplicates();
    return labels.size() == 1 && labels.front().size() <= 32 ? labels.front() : "reading";
}

QString failureText(const Snapshot& snapshot)
{
    if (!snapshot.error.empty()) {
        return QString::fromStdString("The engine has stopped: " + snapshot.error + ". Start Tidemark again.");
    }
    if (snapshot.recording && !snapshot.recording->error.empty()) {
        return QString::fromStdString("The " + snapshot.recording->error) +
               ". Monitoring goes on; not recorded: " + countText(snapshot.recording->lost, "update") + '.';
    }
    return {};
}

QString emptyText(const Snapshot& snapshot)
{
    if (snapshot.starting) {
        return "Starting the engine…";
    }
    if (snapshot.sources.empty()) {
        return "No source. Add one with File ▸ Add source, or drop files here.";
    }
    if (!snapshot.channel.group.empty() && snapshot.totals.stations == 0) {
        return "No station has reported " + channelText(snapshot.sources, snapshot.channel) + '.';
    }
    if (std::ranges::count(snapshot.sources, State::Failed, &SourceStatus::state) > 0) {
        return "A source has failed. Select it under Sources to see why.";
    }
    const auto listening = std::ranges::find_if(snapshot.sources, [](const SourceStatus& source) {
        return source.live && !source.ended() && source.applied == 0;
    });
    if (listening != snapshot.sources.end()) {
        return listening->paused ? "The source is paused. Resume it under Sources."
                                 : QString::fromStdString(whyNothing(*listening));
    }
    if (std::ranges::count(snapshot.sources, State::Opening, &SourceStatus::state) > 0) {
        return "Opening…";
    }
    return "No readings yet. Sources tells what each source is doing.";
}

QString selectionText(const Snapshot& snapshot)
{
    return snapshot.totals.stations > 0 ? "Select stations in the table or on the map to plot them."
                                        : emptyText(snapshot);
}

} // namespace tidemark
