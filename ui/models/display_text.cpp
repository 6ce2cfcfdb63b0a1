#include "display_text.h"

#include <QLocale>
#include <QStringList>

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

using State = SourceStatus::State;

QLocale english()
{
    return {QLocale::English, QLocale::UnitedStates};
}

QString labelOf(const Layout& layout)
{
    QStringList names;
    for (const std::string& name : layout.values) {
        names << QString::fromStdString(name);
    }
    QString unit = QString::fromStdString(layout.unit);
    unit.replace("degC", "°C");
    return names.join(", ") + (unit.isEmpty() ? "" : " (" + unit + ")");
}

} // namespace

QString countText(std::uint64_t count)
{
    return english().toString(static_cast<qulonglong>(count));
}

QString countText(std::uint64_t count, const QString& noun)
{
    return countText(count) + ' ' + noun + (count == 1 ? "" : "s");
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
    const std::uint64_t total = source.info.totalUpdates.value_or(0);
    switch (source.state) {
    case State::Opening:
        return "opening";
    case State::Running:
        return total > 0 ? QString("playing %1%").arg(source.applied * 100 / total) : "running";
    case State::Paused:
        return "paused";
    case State::Finished:
        return "finished";
    case State::Failed:
        break;
    }
    return "failed";
}

QString detailsText(const SourceStatus& source, const Snapshot& snapshot)
{
    QStringList lines;
    if (!source.error.empty()) {
        lines << QString::fromStdString(source.error);
    } else if (!source.info.layout.format.empty()) {
        const double speed = source.speed;
        const QString pace = speed == maxSpeed ? "full speed"
                                               : (speed >= 100 ? countText(std::llround(std::min(speed, 1e18)))
                                                               : QString::number(speed, 'g', 3)) +
                                                     "× real time";
        lines << QString::fromStdString(source.info.layout.format) + " at " + pace + ".";
    }
    if (source.state == State::Running && source.info.span && source.info.span->last < snapshot.totals.clock) {
        lines << "Another source has taken the clock past all of this one's times, so the fleet's plot does not "
                 "advance. Remove that source, then play this one from its start.";
    }
    if (const Losses& lost = source.losses; lost.skipped + lost.dropped + lost.missing > 0) {
        lines << QString("Skipped: %1, dropped: %2, missing readings: %3.")
                     .arg(countText(lost.skipped), countText(lost.dropped), countText(lost.missing));
    }
    for (const std::string& message : source.messages) {
        lines << QString::fromStdString(message);
    }
    return lines.join('\n');
}

QString valueLabel(const Snapshot& snapshot)
{
    QStringList labels;
    for (const SourceStatus& source : snapshot.sources) {
        labels << labelOf(source.info.layout);
    }
    labels.removeAll(QString());
    labels.removeDuplicates();
    return labels.size() == 1 && labels.front().size() <= 32 ? labels.front() : "reading";
}

QString emptyText(const Snapshot& snapshot)
{
    if (snapshot.sources.empty()) {
        return "No source. Add one, or drop files here.";
    }
    if (std::ranges::count(snapshot.sources, State::Failed, &SourceStatus::state) > 0) {
        return "A source has failed. Select it on the left to see why.";
    }
    if (std::ranges::count(snapshot.sources, State::Opening, &SourceStatus::state) > 0) {
        return "Opening…";
    }
    return "No readings yet.";
}

} // namespace tidemark
