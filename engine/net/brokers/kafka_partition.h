#pragma once

#include "engine/core/wake_signal.h"
#include "engine/net/brokers/kafka_group.h"

#include <deque>

namespace tidemark {

enum class KafkaAge {
    /// The group has delivered the message before, in an earlier run or to another member.
    ReadBefore,
    /// The topic held it when reading began.
    Backlog,
    Fresh,
};

struct KafkaMessage {
    std::string_view key;
    /// A tombstone has no payload.
    std::optional<std::string_view> payload;
    std::optional<Time> time;
    int partition = 0;
    std::int64_t offset = 0;
    KafkaAge age = KafkaAge::Fresh;
    /// Owns the key and the payload.
    std::unique_ptr<rd_kafka_message_t, void (*)(rd_kafka_message_t*)> owner{nullptr, rd_kafka_message_destroy};
};

/// How far an earlier run, whose state has been kept, had read a partition.
struct KafkaBookmark {
    std::int64_t next = 0;
    /// Where the messages end that the topic held when the first run began.
    std::int64_t backlogEnd = 0;

    bool operator==(const KafkaBookmark&) const = default;
};

/// Reads one partition into a queue of its own, and keeps track of how far it has got. However often the
/// partition is revoked and assigned, no offset is given twice unless it is rewound.
class KafkaPartition {
public:
    /// Gets what has gone wrong, and how many messages that has cost.
    using Trouble = std::function<void(const std::string& text, std::uint64_t lost)>;

    struct Start {
        /// Where to begin if the group has no position, in librdkafka's encoding.
        std::int64_t offset = RD_KAFKA_OFFSET_BEGINNING;
        std::optional<KafkaPosition> committed = std::nullopt;
        /// Whether to read what lies before the committed position too.
        bool rebuilds = false;
    };

    /// Messages of several partitions are taken in the order of these.
    struct Rank {
        KafkaAge age = KafkaAge::Fresh;
        Time time;

        auto operator<=>(const Rank&) const = default;
    };

    /// `arrived` is notified when messages have come. A partition that was `addedLater` has no backlog.
    KafkaPartition(const KafkaClient& reader, int number, bool addedLater, WakeSignal& arrived, Trouble trouble);
    KafkaPartition(const KafkaPartition&) = delete;
    KafkaPartition& operator=(const KafkaPartition&) = delete;
    ~KafkaPartition();

    /// Reading will begin there. Call it before anything else.
    void resumeAt(KafkaBookmark bookmark) { m_resumed = bookmark; }
    /// Reading begins with the next call of setRange().
    void assign(const Start& start);
    void revoke();
    /// What has been delivered will be taken again, as read before.
    void rewind();

    bool needsRange() const { return !m_firstRange || (m_start && !m_queue); }
    void setRange(KafkaRange range);

    /// The rank of the next message, if that has been fetched.
    std::optional<Rank> peek();
    /// Only after peek() has given a rank.
    KafkaMessage take();
    /// Whether the broker is known to hold more for this reader. Only after peek() has given nothing.
    bool isBehind() const;
    /// What may be committed once the messages taken have been delivered.
    std::optional<KafkaPosition> position() const;
    /// Empty until reading has begun.
    std::optional<KafkaBookmark> bookmark() const;

private:
    void moveInto(KafkaRange range);
    void stop();
    KafkaAge ageAt(std::int64_t offset) const;
    void fetchAhead();
    void takeEvent(const rd_kafka_message_t& event);

    const KafkaClient& m_reader;
    const int m_number;
    const bool m_addedLater;
    WakeSignal& m_arrived;
    const Trouble m_trouble;

    /// Set while the partition is assigned.
    std::optional<Start> m_start;
    std::optional<KafkaBookmark> m_resumed;
    /// What the partition held when it was first seen.
    std::optional<KafkaRange> m_firstRange;
    /// The offset to take next. It is empty until reading has begun.
    std::optional<std::int64_t> m_next;
    /// Where the group began, and where the messages start that it has not delivered before.
    KafkaPosition m_group;
    /// What the partition held when fetching last started.
    std::int64_t m_knownEnd = 0;
    /// Whether the broker has said that there is no more, since the last message.
    bool m_atEnd = false;
    Time m_lastTime;

    /// Set while the partition is fetched.
    std::unique_ptr<rd_kafka_queue_t, void (*)(rd_kafka_queue_t*)> m_queue{nullptr, rd_kafka_queue_destroy};
    /// The next messages and events, two at most.
    std::deque<KafkaMessage> m_ahead;
};

} // namespace tidemark
