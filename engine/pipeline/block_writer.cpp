#include "engine/pipeline/block_writer.h"

#include "engine/fleet/reading_summary.h"

namespace tidemark {

BlockWriter::Block BlockWriter::firstBlock(std::span<const SourceStep> updates, FeedWidth width)
{
    constexpr std::size_t mostUpdates = Feed::updateCapacity / 8;
    constexpr std::size_t mostReadings = Feed::readingCapacity / 8;
    const Width first = width.of(updates.front().receivedReadings());
    std::size_t count = 1;
    std::size_t readings = updates.front().count;
    while (count < std::min(updates.size(), mostUpdates) && readings + updates[count].count <= mostReadings &&
           width.of(updates[count].receivedReadings()) == first) {
        readings += updates[count++].count;
    }
    return {updates.first(count), static_cast<std::uint32_t>(readings), first};
}

BlockWriter::OpenPlace BlockWriter::open(const Block& block)
{
    const std::scoped_lock lock(m_mutex);
    Place& place = m_spare.empty() ? m_spare.emplace_back() : m_spare.front();
    const std::optional<Feed::Claim> claim = m_feed.claim(block.readings, block.width, block.updates.size());
    if (!claim) {
        return {};
    }
    place.m_claim = *claim;
    place.m_steps.clear();
    place.m_isClosed = false;
    m_unpublished.splice(m_unpublished.end(), m_spare, m_spare.begin());
    return {&place, Closer{this}};
}

BlockWriter::Outcome BlockWriter::Place::fill(const Block& block, Instant arrived)
{
    Outcome outcome;
    std::uint32_t offset = 0;
    for (const SourceStep& update : block.updates) {
        const auto [kept, summary] =
            cleanReadingsInto(update.receivedReadings(), m_claim.room.subspan(offset, update.count));
        if (kept > 0 || update.count == 0) {
            m_steps.push_back({.header = {update.station, offset, kept},
                               .kind = update.kind,
                               .stampedOnArrival = update.stampedOnArrival,
                               .order = update.order,
                               .marks = update.marks,
                               .time = update.time,
                               .position = update.time,
                               .since = arrived,
                               .summary = summary});
            outcome.updates += update.kind == StepKind::Update ? 1 : 0;
        }
        offset += update.count;
        outcome.missingReadings += update.kind == StepKind::Update ? update.count - kept : 0;
    }
    return outcome;
}

void BlockWriter::close(Place& place)
{
    const std::scoped_lock lock(m_mutex);
    place.m_isClosed = true;
    while (!m_unpublished.empty() && m_unpublished.front().m_isClosed) {
        m_feed.publish(m_unpublished.front().m_claim, m_unpublished.front().m_steps);
        m_spare.splice(m_spare.begin(), m_unpublished, m_unpublished.begin());
    }
}

bool BlockWriter::hasUnpublished() const
{
    const std::scoped_lock lock(m_mutex);
    return !m_unpublished.empty();
}

} // namespace tidemark
