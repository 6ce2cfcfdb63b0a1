#include "block_writer.h"

namespace tidemark {

BlockWriter::Block BlockWriter::firstBlock(std::span<const LiveUpdate> updates)
{
    constexpr std::size_t mostUpdates = Feed::updateCapacity / 8;
    constexpr std::size_t mostReadings = Feed::readingCapacity / 16;
    std::size_t count = 1;
    std::size_t readings = updates.front().readings.size();
    while (count < std::min(updates.size(), mostUpdates) && readings + updates[count].readings.size() <= mostReadings) {
        readings += updates[count++].readings.size();
    }
    return {updates.first(count), static_cast<std::uint32_t>(readings)};
}

BlockWriter::Outcome BlockWriter::write(const Block& block, std::span<float> room, Instant arrived, Feed& feed,
                                        bool withMedians)
{
    const std::size_t count = block.updates.size();
    m_places.clear();
    for (const LiveUpdate& update : block.updates) {
        m_places.push_back(room.first(update.readings.size()));
        room = room.subspan(update.readings.size());
    }
    m_clean.resize(count);
    const std::size_t cost = block.readings / 4;
    const std::size_t tasks = std::min(m_workers.tasks(cost, 4096), count);
    m_workers.forEach(tasks, cost, [&](std::size_t task) {
        for (std::size_t i = count * task / tasks; i < count * (task + 1) / tasks; ++i) {
            std::ranges::copy(block.updates[i].readings, m_places[i].begin());
            m_clean[i] = cleanReadings(m_places[i], withMedians);
        }
    });

    Outcome outcome;
    for (std::size_t i = 0; i < count; ++i) {
        const LiveUpdate& update = block.updates[i];
        const auto [kept, summary] = m_clean[i];
        if (kept > 0 || update.readings.empty()) {
            feed.append({{update.station, 0, kept},
                         update.time,
                         arrived,
                         summary,
                         StepKind::Update,
                         update.time,
                         update.stampedHere});
            ++outcome.updates;
        }
        feed.skip(update.readings.size() - kept);
        outcome.missingReadings += update.readings.size() - kept;
    }
    return outcome;
}

} // namespace tidemark
