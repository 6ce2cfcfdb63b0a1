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
    QString unit = QString::fromStdString(layout.unit);
    unit.replace("degC", "°C");
    return toQt(layout.values).join(", ") + (unit.isEmpty() ? "" : " (" + unit + ")");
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
    const std::optional<TimeSpan>& span = source.info.span;
    const double played = span && source.position ? std::clamp(span->fractionAt(*source.position), 0.0, 1.0) : 0;
    switch (source.state) {
    case State::Opening:
        return "opening";
    case State::Running:
        return span ? QString("playing %1%").arg(static_cast<int>(played * 100)) : "running";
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

QString failureText(const Snapshot& snapshot)
{
    if (!snapshot.error.empty()) {
        return QString::fromStdString("The engine has stopped: " + snapshot.error +
                                      ". Start Tidemark again; --backend cpu avoids the GPU.");
    }
    if (snapshot.recording && !snapshot.recording->error.empty()) {
        return QString::fromStdString("The " + snapshot.recording->error) +
               ". Monitoring goes on; not recorded: " + countText(snapshot.recording->lost, "update") + '.';
    }
    return {};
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
