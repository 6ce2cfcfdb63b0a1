#include "engine/pipeline/block_writer.h"

namespace tidemark {

BlockWriter::Block BlockWriter::firstBlock(std::span<const SourceStep> updates, FeedWidth width)
{
    constexpr std::size_t mostUpdates = Feed::updateCapacity / 8;
    constexpr std::size_t mostReadings = Feed::readingCapacity / 16;
    const Width first = width.of(updates.front().receivedReadings());
    std::size_t count = 1;
    std::size_t readings = updates.front().count;
    while (count < std::min(updates.size(), mostUpdates) && readings + updates[count].count <= mostReadings &&
           width.of(updates[count].receivedReadings()) == first) {
        readings += updates[count++].count;
    }
    return {updates.first(count), static_cast<std::uint32_t>(readings), first};
}

BlockWriter::Outcome BlockWriter::write(const Block& block, ReadingRoom room, Instant arrived, Feed& feed,
                                        bool withMedians)
{
    const std::size_t count = block.updates.size();
    m_places.clear();
    for (const SourceStep& update : block.updates) {
        m_places.push_back(room.subspan(0, update.count));
        room = room.subspan(update.count, room.size() - update.count);
    }
    m_clean.resize(count);
    const std::size_t cost = block.readings / 4;
    const std::size_t tasks = std::min(m_workers.tasks(cost, 4096), count);
    m_workers.forEach(tasks, cost, [&](std::size_t task) {
        for (std::size_t i = count * task / tasks; i < count * (task + 1) / tasks; ++i) {
            m_clean[i] = cleanReadingsInto(block.updates[i].receivedReadings(), m_places[i], withMedians);
        }
    });

    Outcome outcome;
    for (std::size_t i = 0; i < count; ++i) {
        const SourceStep& update = block.updates[i];
        const auto [kept, summary] = m_clean[i];
        if (kept > 0 || update.count == 0) {
            feed.append({.header = {update.station, 0, kept},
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
        feed.skip(update.count - kept);
        outcome.missingReadings += update.kind == StepKind::Update ? update.count - kept : 0;
    }
    return outcome;
}

} // namespace tidemark
