// The functions of SourceRunner that put views of sliding windows into the feed.

#include "engine/pipeline/intake/source_runner.h"

#include "engine/pipeline/intake/feed_step.h"

#include <algorithm>

namespace tidemark {

/// A window is wide only if a reading needs that, so there is no need to look at them.
Width SourceRunner::widthInFeed(const WindowView& window) const
{
    return std::max(window.readings.width(), feedWidth().of({}));
}

bool SourceRunner::sendWindow(const SourceStep& step, const WindowView& window)
{
    const std::optional<Instant> due = waitUntilDue(step);
    const std::optional<Feed::Claim> claim =
        due ? waitForRoom(window.addedCount + 1, widthInFeed(window)) : std::nullopt;
    if (!due || !claim) {
        return false;
    }
    m_tracker.report(MissingReadings{window.missing});
    publishWindow(step, *due, *claim, window);
    return true;
}

/// A source with sliding windows keeps its turn throughout, so no block is open.
void SourceRunner::sendReceivedWindow(const SourceStep& update, const WindowView& window, Instant arrived)
{
    if (m_pacer.paused() && !stopping()) {
        arrived = m_pacer.waitUntilDue(update.time).value_or(m_clock.now());
    }
    const Width width = widthInFeed(window);
    noteWidth(update.count, width);
    std::optional<Feed::Claim> claim;
    waitForRoomUntil([&] { return m_abandoned || (claim = m_feed.claim(window.addedCount + 1, width)); });
    if (!claim) {
        m_tracker.report(LostUpdates{1});
        m_hasLeftOut = true;
        return;
    }
    m_tracker.report(MissingReadings{update.kind == StepKind::Update ? window.missing : 0});
    publishWindow(update, arrived, *claim, window);
}

void SourceRunner::publishWindow(const SourceStep& step, Instant due, const Feed::Claim& claim,
                                 const WindowView& window)
{
    m_tracker.countReceived(step.kind == StepKind::Update ? 1 : 0);
    const Step whole = feedStep(step, step.count, due, {window.low, window.high, window.mean});
    m_feed.publish(claim, {&whole, 1}, &window);
}

} // namespace tidemark
