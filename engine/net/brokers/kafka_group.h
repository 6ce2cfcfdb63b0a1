#pragma once

#include "engine/net/brokers/kafka_client.h"

namespace tidemark {

/// How far a group has read a partition.
struct KafkaPosition {
    /// Where the group began. It is committed as the offset's metadata.
    std::int64_t begin = 0;
    /// The first offset that has not been delivered.
    std::int64_t next = 0;

    bool operator==(const KafkaPosition&) const = default;
};

/// The partitions that a member may read.
struct KafkaAssignment {
    /// A partition has no position if the group has committed none.
    std::map<int, std::optional<KafkaPosition>> partitions;
    /// Whether the group had committed nothing at all before this member joined.
    bool groupIsNew = false;
    /// It is false during a rebalance, which may give back the partitions that it has taken.
    bool isSettled = false;
};

/// Membership of a consumer group. It takes part in rebalances and commits positions, but reads no messages. It has a
/// thread of its own, so that a reader that stalls is not thrown out of the group.
class KafkaGroup {
public:
    /// Throws LinkError.
    KafkaGroup(const KafkaSettings& settings, int partitions);
    KafkaGroup(const KafkaGroup&) = delete;
    KafkaGroup& operator=(const KafkaGroup&) = delete;
    /// Commits and leaves the group. It waits for a second at most.
    ~KafkaGroup();

    bool hasNewAssignment() const;
    /// Returns the assignment if it has changed. What was read under the last one cannot be stored afterwards.
    std::optional<KafkaAssignment> takeAssignment();
    /// Returns what has gone wrong since the last call, if anything.
    std::optional<std::string> takeTrouble();
    /// The positions are committed soon, and before their partitions are given up.
    void store(const std::map<int, KafkaPosition>& positions);

private:
    struct Exchange;
    class Member;

    std::shared_ptr<Exchange> m_exchange;
    std::future<void> m_left;
};

} // namespace tidemark
