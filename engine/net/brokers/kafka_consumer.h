#pragma once

#include "engine/core/clock.h"
#include "engine/core/receipt.h"
#include "engine/net/brokers/kafka_partition.h"

#include <span>

namespace tidemark {

/// kafka://brokers/topic?offset=start&group=NAME&config=FILE
struct KafkaConsumerSettings {
    /// Throws UsageError and InputError.
    explicit KafkaConsumerSettings(const Url& url);

    /// Where to start in each partition, in librdkafka's encoding.
    std::int64_t offset;
    KafkaSettings client;
    bool inGroup;
    /// Whether a group's member first reads again what lies before the committed positions.
    bool rebuilds = false;
    /// By partition. They take the place of `offset`.
    std::map<int, KafkaBookmark> resumed = {};
};

/// Reads all partitions of a topic or, in a group, its share of them. It reports outages and recovers.
///
/// The partitions are merged by their messages' times, within each KafkaAge, the oldest first. So
/// nothing is given while a partition that is known to hold more has yet to be fetched, unless that takes too long.
class KafkaConsumer {
public:
    struct Reports {
        std::function<void(bool up, const std::string& text)> link;
        KafkaPartition::Trouble trouble;
        /// A member that rebuilds has lost a partition. What it has read is void, and it reads its others again.
        std::function<void()> startOver;
    };

    /// `clock` times the waits for partitions. Throws LinkError.
    KafkaConsumer(const KafkaConsumerSettings& settings, Reports reports, const Clock& clock = systemClock());
    /// Waits for the messages that are still on their way, for as long as they keep arriving.
    ~KafkaConsumer();

    /// Returns the messages that arrive within a pollInterval. They are valid until acknowledge().
    std::span<const KafkaMessage> fetch();
    /// Releases the fetched messages, and has the group commit them once the receipt says that they have arrived.
    void acknowledge(Receipt receipt);
    /// Those of the partitions that it reads, after the fetched messages.
    std::map<int, KafkaBookmark> bookmarks() const;
    /// Whether new messages wait because the group shares the partitions out, or this member is still rebuilding.
    bool isRegrouping() const { return m_regrouping && m_outage.empty(); }

private:
    struct Lane {
        std::unique_ptr<KafkaPartition> partition;
        /// Since when it has been behind with nothing fetched.
        std::optional<Instant> awaitedSince = std::nullopt;
        /// It has been waited for too long, and holds up no other until it answers again.
        bool passedOver = false;
        /// Whether any of its messages has been given since the last start.
        bool wasRead = false;
    };

    /// A question to one broker about the ranges of the partitions that it leads.
    struct RangeQuery {
        std::future<std::map<int, KafkaRange>> answer;
        Instant nextTry;
    };

    /// Where reading had got to when the receipt was made.
    struct Checkpoint {
        std::map<int, KafkaPosition> positions;
        Receipt receipt;
    };

    void checkOutage();
    void checkTopic();
    void addPartitions();
    void checkGroup();
    void checkRanges();
    void setRange(int number, KafkaRange range);
    bool storeArrived();
    void awaitArrivals(Duration patience, Instant latest);
    void merge();
    bool holdsUpOthers(std::size_t number);

    const KafkaConsumerSettings m_settings;
    const Reports m_reports;
    const Clock& m_clock;
    WakeSignal m_arrived;

    /// Asks about the topic. Its questions do not queue behind the reader's fetches.
    KafkaClient m_scout;
    /// Its queues are sized for the number of partitions, so it is made once that is known.
    std::optional<KafkaClient> m_reader;
    std::future<std::vector<int>> m_leadersAnswer;
    std::vector<int> m_leaders;
    Instant m_nextTopicCheck;
    std::string m_outage;
    bool m_upUnreported = false;
    /// By leader.
    std::map<int, RangeQuery> m_rangeQueries;

    std::vector<Lane> m_lanes;
    std::size_t m_firstPartitions = 0;
    std::vector<KafkaMessage> m_messages;

    /// After an outage or a suspension, partitions that were at their end may all have more. The first message then
    /// waits a moment for the others.
    bool m_interrupted = false;
    Instant m_lastFetch;
    Instant m_holdUntil;

    std::optional<KafkaGroup> m_group;
    /// Those that have yet to arrive, the oldest first.
    std::vector<Checkpoint> m_checkpoints;
    bool m_groupIsSettled = true;
    bool m_regrouping = false;
};

} // namespace tidemark
