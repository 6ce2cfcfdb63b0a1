#pragma once

#include "engine/formats/wire/message_reader.h"
#include "engine/net/brokers/kafka_partition.h"
#include "engine/sources/live/row_gatherer.h"

namespace tidemark {

/// Keeps a Kafka source's place in a store, if there is one. Each partition is a lane. Its bookmark has a message's
/// offset and the end of the backlog, and counts the rows of that message.
class KafkaPlaces {
public:
    /// Shows `reader` the headers that an earlier run has read.
    KafkaPlaces(const std::string& url, LiveOutput& output, RowGatherer& rows, MessageReader& reader);

    /// Where reading should go on.
    const std::map<int, KafkaBookmark>& bookmarks() const { return m_bookmarks; }
    /// Call these before and after a message is read. `after` has the consumer's bookmarks after all fetched messages.
    void begin(const KafkaMessage& message, const std::map<int, KafkaBookmark>& after);
    void end(const KafkaMessage& message);
    void endFetch(const std::map<int, KafkaBookmark>& after);
    /// Forgets them all. Returns the marks that say so, for after one more step.
    std::vector<Mark> startOver();

private:
    Lane laneOf(int partition) const { return {m_input, static_cast<std::uint32_t>(partition)}; }

    const std::uint32_t m_input;
    LiveOutput& m_output;
    RowGatherer& m_rows;
    const MessageReader& m_reader;
    std::map<int, KafkaBookmark> m_bookmarks;
    /// By partition, the rows of the bookmark's message that an earlier run has applied.
    std::map<int, std::uint64_t> m_applied;
    RowGatherer::LanePlace m_place;
    /// By key, the first line of the header that has been kept.
    std::map<std::string, std::string, std::less<>> m_headerLines;
    bool m_hasToldOfKeys = false;
};

} // namespace tidemark
