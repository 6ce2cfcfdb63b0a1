#include "ui/models/sources/source_health.h"

#include "engine/sources/presets.h"
#include "ui/models/display_text.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tidemark {
namespace {

/// A source is quiet after this many of its long gaps or polling periods, and forgets a long gap after as many.
constexpr int gapsUntilQuiet = 3;
constexpr std::chrono::seconds shortestQuietTime{10};
/// Until its pace is known from this many arrivals, a source is given longer.
constexpr std::uint64_t arrivalsToKnowPace = 10;
constexpr std::chrono::seconds shortestQuietTimeAtFirst{60};
/// Losses that are closer together than this are one trouble.
constexpr std::chrono::seconds lossesShownFor{60};

Duration pollingPeriodOf(const SourceSpec& spec)
{
    return spec.every.value_or(std::ranges::any_of(spec.inputs, isPreset) ? Duration(noaaPeriod) : Duration::zero());
}

} // namespace

void SourceHealth::update(const SourceStatus& source, const Clock& clock, double usualGap)
{
    const Instant now = clock.now();
    if (source.heard() < m_heard) { // The source has been restarted.
        *this = SourceHealth(now);
    }
    m_now = now;
    if (std::exchange(m_heard, source.heard()) < source.heard()) {
        noteArrival();
    }
    m_upToDate = m_lastArrival - m_firstArrival < shortestQuietTime && source.position && std::isfinite(usualGap) &&
                 toSeconds(elapsed(*source.position, clock.utcNow())) < gapsUntilQuiet * usualGap;
    const std::uint64_t losses = source.losses.dropped - source.outOfService + source.losses.refusedSenders;
    if (std::exchange(m_losses, losses) < losses) {
        m_lastLoss = now;
    }
    const SourceTrouble trouble = troubleOf(source);
    m_interrupted = m_interrupted || trouble == SourceTrouble::Paused || trouble == SourceTrouble::Lost;
    if (std::exchange(m_trouble, trouble) != trouble) {
        m_troubleSince = now;
    }
}

void SourceHealth::noteArrival()
{
    const Duration gap = m_now - std::exchange(m_lastArrival, m_now);
    m_firstArrival = m_arrivals++ == 0 ? m_now : m_firstArrival;
    if (std::exchange(m_interrupted, false)) {
        return;
    }
    if (gap > m_longGap / 2 || m_now - m_longGapSeen > gapsUntilQuiet * m_longGap) {
        m_longGap = gap;
        m_longGapSeen = m_now;
    }
}

SourceTrouble SourceHealth::troubleOf(const SourceStatus& source) const
{
    using State = SourceStatus::State;
    if (source.state == State::Failed) {
        return SourceTrouble::Failed;
    }
    if (!source.live) {
        return SourceTrouble::None;
    }
    if (source.state == State::Finished) { // An address that is fetched once ends after a single arrival.
        return m_arrivals >= arrivalsToKnowPace ? SourceTrouble::Ended : SourceTrouble::None;
    }
    if (source.state == State::Waiting || source.state == State::Paused) {
        return source.state == State::Waiting ? SourceTrouble::Lost : SourceTrouble::Paused;
    }
    const Duration silence = m_now - m_lastArrival;
    if (!m_upToDate && silence > (m_arrivals >= arrivalsToKnowPace ? shortestQuietTime : shortestQuietTimeAtFirst) &&
        silence / gapsUntilQuiet > std::max(m_longGap, pollingPeriodOf(source.spec))) {
        return SourceTrouble::Quiet;
    }
    return m_lastLoss && m_now - *m_lastLoss < lossesShownFor ? SourceTrouble::Losing : SourceTrouble::None;
}

QString SourceHealth::silenceText() const
{
    const auto seconds = std::chrono::floor<std::chrono::seconds>(m_now - m_lastArrival).count();
    if (seconds < 120) {
        return QString("%1 s").arg(seconds);
    }
    return seconds < 7200 ? QString("%1 min").arg(seconds / 60) : QString("%1 h").arg(seconds / 3600);
}

QString SourceHealth::message(const SourceStatus& source) const
{
    const QString title = QString::fromStdString(titleOf(source.spec));
    const QString lastError = QString::fromStdString(source.lastError);
    switch (m_trouble) {
    case SourceTrouble::None:
        return {};
    case SourceTrouble::Losing:
        return QString("%1 is losing data: %2 dropped%3. The last error: %4")
            .arg(title, countText(source.losses.dropped, "update"),
                 source.losses.refusedSenders > 0
                     ? ", " + countText(source.losses.refusedSenders, "sender") + " refused"
                     : QString(),
                 lastError);
    case SourceTrouble::Quiet:
        return QString("%1 has given no update for %2.").arg(title, silenceText());
    case SourceTrouble::Paused:
        return title + " is paused, so its stations are not being watched.";
    case SourceTrouble::Lost:
        return m_heard > 0 ? QString("%1 is lost, with no update for %2: %3").arg(title, silenceText(), lastError)
                           : QString("%1 cannot be reached: %2").arg(title, lastError);
    case SourceTrouble::Ended:
        return QString("%1 has ended. Its last update came %2 ago.").arg(title, silenceText());
    case SourceTrouble::Failed:
        break;
    }
    return QString("%1 has failed: %2").arg(title, QString::fromStdString(source.error));
}

} // namespace tidemark
