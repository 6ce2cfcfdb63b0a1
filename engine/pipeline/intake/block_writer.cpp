#include "engine/pipeline/intake/block_writer.h"

#include "engine/fleet/reading_summary.h"
#include "engine/pipeline/intake/feed_step.h"

namespace tidemark {
namespace {

constexpr std::size_t cacheLineBytes = 64;

/// The room of so many readings, up to where the next update may start.
std::uint32_t roomFor(std::uint32_t count, const BlockWriter::Block& block)
{
    const auto unit =
        static_cast<std::uint32_t>(block.writes == Writes::Cached ? 1 : cacheLineBytes / bytesPerReading(block.width));
    return (count + unit - 1) & ~(unit - 1);
}

/// How many readings lie before the room's first whole cache line.
std::uint32_t readingsBeforeLine(ReadingRoom room, Width width)
{
    const auto address = reinterpret_cast<std::uintptr_t>(room.bytes().data());
    return static_cast<std::uint32_t>(-address % cacheLineBytes / bytesPerReading(width));
}

} // namespace

BlockWriter::Block BlockWriter::firstBlock(std::span<const SourceStep> updates, FeedWidth width)
{
    constexpr std::size_t mostUpdates = Feed::updateCapacity / 8;
    constexpr std::size_t mostReadings = Feed::usualCapacity / 8;
    const Width first = width.of(updates.front().receivedReadings());
    std::size_t count = 1;
    std::size_t readings = updates.front().count;
    while (count < std::min(updates.size(), mostUpdates) && readings + updates[count].count <= mostReadings &&
           width.of(updates[count].receivedReadings()) == first) {
        readings += updates[count++].count;
    }
    Block block{updates.first(count), static_cast<std::uint32_t>(readings), first};
    // A large block means a heavy stream, whose readings leave the caches before they are used. The gaps are uploaded
    // too, so they must be a small share.
    constexpr std::size_t fewestStreamed = 16'384;
    constexpr std::size_t fewestStreamedEach = 128;
    if (readings >= std::max(fewestStreamed, fewestStreamedEach * count)) {
        block.writes = Writes::Streamed;
        block.readings = roomFor(1, block);
        for (const SourceStep& update : block.updates) {
            block.readings += roomFor(update.count, block);
        }
    }
    return block;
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
    std::uint32_t offset = block.writes == Writes::Cached ? 0 : readingsBeforeLine(m_claim.room, block.width);
    for (const SourceStep& update : block.updates) {
        const auto [kept, summary] =
            cleanReadingsInto(update.receivedReadings(), m_claim.room.subspan(offset, update.count), block.writes);
        if (kept > 0 || update.count == 0) {
            m_steps.push_back(feedStep(update, kept, arrived, summary));
            m_steps.back().header.offset = offset;
            outcome.updates += update.kind == StepKind::Update ? 1 : 0;
        } else {
            outcome.leftOut.push_back(m_steps.size());
        }
        offset += roomFor(update.count, block);
        outcome.missingReadings += update.kind == StepKind::Update ? update.count - kept : 0;
    }
    if (block.writes == Writes::Streamed) {
        finishStreaming();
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
