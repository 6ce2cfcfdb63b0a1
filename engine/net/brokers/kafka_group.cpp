#include "engine/net/brokers/kafka_group.h"

#include "engine/core/clock.h"
#include "engine/net/background_call.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <condition_variable>
#include <numeric>
#include <set>
#include <span>
#include <thread>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view beginLabel = "tidemark began at ";

void writePosition(rd_kafka_topic_partition_t& entry, KafkaPosition position)
{
    const std::string metadata = std::string(beginLabel) + std::to_string(position.begin);
    entry.offset = position.next;
    entry.metadata = rd_kafka_mem_malloc(nullptr, metadata.size()); // The entry's list frees it.
    entry.metadata_size = metadata.copy(static_cast<char*>(entry.metadata), metadata.size());
}

/// An offset that another program has committed does not say where the group began, so that is taken to be the start.
std::optional<KafkaPosition> readPosition(const rd_kafka_topic_partition_t& entry)
{
    if (entry.offset < 0) {
        return std::nullopt;
    }
    std::int64_t begin = 0;
    if (const std::string_view metadata(static_cast<const char*>(entry.metadata), entry.metadata_size);
        metadata.starts_with(beginLabel)) {
        std::from_chars(metadata.data() + beginLabel.size(), metadata.data() + metadata.size(), begin);
    }
    return KafkaPosition{std::clamp<std::int64_t>(begin, 0, entry.offset), entry.offset};
}

/// Positions are committed by hand, since the member's own handle fetches nothing.
KafkaSettings withoutAutoCommit(KafkaSettings settings)
{
    settings.properties.emplace_back("enable.auto.commit", "false");
    return settings;
}

} // namespace

/// What the reader's thread and the member's share.
struct KafkaGroup::Exchange {
    std::atomic<bool> leaving = false;

    std::mutex mutex;
    /// The reader has taken the assignment, or is leaving.
    std::condition_variable taken;
    std::optional<KafkaAssignment> assignment;
    std::optional<std::string> trouble;
    std::map<int, KafkaPosition> stored;
};

/// After its construction only the member's thread uses it.
class KafkaGroup::Member {
public:
    Member(const KafkaSettings& settings, std::shared_ptr<Exchange> exchange)
        : m_topic(settings.topic), m_commits(settings.property("enable.auto.commit") == "true"),
          m_commitInterval(std::stoi(settings.property("auto.commit.interval.ms"))), m_exchange(std::move(exchange)),
          m_client(withoutAutoCommit(settings), RD_KAFKA_CONSUMER,
                   {.rebalanced = [this](bool given, const auto& list) { rebalance(given, list); }})
    {
    }

    void run(int partitions)
    {
        rd_kafka_poll_set_consumer(m_client.handle());
        join(partitions);
        while (!m_exchange->leaving) {
            serve();
            if (m_wasGiven) {
                passOnGained();
            }
            if (WallClock::now() >= m_nextCommit) {
                commit();
            }
        }
        commit();
        rd_kafka_consumer_close(m_client.handle());
    }

private:
    using Positions = std::map<int, std::optional<KafkaPosition>>;

    void tell(std::string trouble)
    {
        const std::scoped_lock lock(m_exchange->mutex);
        m_exchange->trouble = std::move(trouble);
    }

    void join(int partitions)
    {
        std::vector<int> all(partitions);
        std::iota(all.begin(), all.end(), 0);
        std::optional<Positions> before;
        while (!(before = askForPositions(all))) {
            if (m_exchange->leaving) {
                return;
            }
            serve();
        }
        m_assignment.groupIsNew = std::ranges::none_of(*before, [](const auto& one) { return one.second.has_value(); });
        const KafkaPartitionList topics = kafkaPartitionList(m_topic, {RD_KAFKA_PARTITION_UA});
        if (const rd_kafka_resp_err_t error = rd_kafka_subscribe(m_client.handle(), topics.get()); error != 0) {
            tell(std::string("cannot join the group: ") + rd_kafka_err2str(error));
        }
    }

    void serve()
    {
        if (rd_kafka_message_t* const error = rd_kafka_consumer_poll(m_client.handle(), pollIntervalMs)) {
            tell(std::string("the group: ") + rd_kafka_message_errstr(error));
            rd_kafka_message_destroy(error);
        }
    }

    std::optional<Positions> askForPositions(const std::vector<int>& partitions)
    {
        const KafkaPartitionList list = kafkaPartitionList(m_topic, partitions);
        rd_kafka_resp_err_t error = rd_kafka_committed(m_client.handle(), list.get(), 5000);
        Positions positions;
        for (const rd_kafka_topic_partition_t& entry : std::span(list->elems, list->cnt)) {
            error = error != RD_KAFKA_RESP_ERR_NO_ERROR ? error : entry.err;
            positions[entry.partition] = readPosition(entry);
        }
        if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
            return positions;
        }
        tell(std::string("cannot learn where the group left off: ") + rd_kafka_err2str(error));
        std::this_thread::sleep_for(4 * pollInterval);
        return std::nullopt;
    }

    /// librdkafka is told to fetch none of the partitions.
    void rebalance(bool given, const rd_kafka_topic_partition_list_t& list)
    {
        const std::span<const rd_kafka_topic_partition_t> entries(list.elems, list.cnt);
        m_wasGiven = given;
        if (given) {
            std::ranges::for_each(entries, [this](const auto& entry) { m_gained.insert(entry.partition); });
        } else {
            giveUp(entries);
        }
        rd_kafka_t* const handle = m_client.handle();
        const KafkaPartitionList none = kafkaPartitionList(m_topic, {});
        if (const char* const protocol = rd_kafka_rebalance_protocol(handle);
            protocol == nullptr || std::string_view(protocol) != "COOPERATIVE") {
            rd_kafka_assign(handle, given ? none.get() : nullptr);
        } else if (rd_kafka_error_t* const error =
                       (given ? rd_kafka_incremental_assign : rd_kafka_incremental_unassign)(handle, none.get())) {
            rd_kafka_error_destroy(error);
        }
    }

    void passOnGained()
    {
        const std::optional<Positions> positions =
            m_gained.empty() ? Positions() : askForPositions({m_gained.begin(), m_gained.end()});
        if (!positions) {
            return;
        }
        m_gained.clear();
        m_wasGiven = false;
        m_assignment.isSettled = true;
        m_nextCommit = {};
        const std::scoped_lock lock(m_exchange->mutex);
        for (const auto& [partition, position] : *positions) {
            m_assignment.partitions[partition] = m_committed[partition] = position;
            m_exchange->stored.erase(partition);
        }
        m_exchange->assignment = m_assignment;
    }

    /// The reader gets a second to deliver what it has in hand, so that the next owner does not read it again.
    void giveUp(std::span<const rd_kafka_topic_partition_t> entries)
    {
        m_assignment.isSettled = false;
        for (const rd_kafka_topic_partition_t& entry : entries) {
            m_gained.erase(entry.partition);
            m_assignment.partitions.erase(entry.partition);
        }
        {
            std::unique_lock lock(m_exchange->mutex);
            m_exchange->assignment = m_assignment;
            m_exchange->taken.wait_for(lock, 1s, [this] { return !m_exchange->assignment || m_exchange->leaving; });
        }
        commit();
        std::ranges::for_each(entries, [this](const auto& entry) { m_committed.erase(entry.partition); });
    }

    std::map<int, KafkaPosition> uncommitted() const
    {
        const std::scoped_lock lock(m_exchange->mutex);
        std::map<int, KafkaPosition> positions = m_exchange->stored;
        std::erase_if(positions, [this](const auto& stored) {
            const auto owned = m_committed.find(stored.first);
            return owned == m_committed.end() || owned->second == stored.second;
        });
        return positions;
    }

    void commit()
    {
        const std::map<int, KafkaPosition> positions = uncommitted();
        if (!m_commits || positions.empty()) {
            return;
        }
        const KafkaPartitionList list = kafkaPartitionList(m_topic, {});
        for (const auto& [partition, position] : positions) {
            writePosition(*rd_kafka_topic_partition_list_add(list.get(), m_topic.c_str(), partition), position);
        }
        const rd_kafka_resp_err_t error = rd_kafka_commit(m_client.handle(), list.get(), 0);
        m_nextCommit = WallClock::now() + m_commitInterval;
        if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
            std::ranges::for_each(positions, [this](const auto& one) { m_committed[one.first] = one.second; });
        } else if (error != RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS) {
            tell(std::string("cannot commit, so the group may read some messages again: ") + rd_kafka_err2str(error));
        }
    }

    const std::string m_topic;
    const bool m_commits;
    const std::chrono::milliseconds m_commitInterval;
    const std::shared_ptr<Exchange> m_exchange;
    /// Partitions that the reader will get once their positions are known.
    std::set<int> m_gained;
    /// A rebalance has ended, perhaps with no gain, and the reader has yet to be told.
    bool m_wasGiven = false;
    KafkaAssignment m_assignment;
    /// For the partitions that this member may commit.
    Positions m_committed;
    Instant m_nextCommit;
    KafkaClient m_client;
};

KafkaGroup::KafkaGroup(const KafkaSettings& settings, int partitions)
    : m_exchange(std::make_shared<Exchange>()),
      m_left(startBackgroundCall(
          [member = std::make_shared<Member>(settings, m_exchange), partitions] { member->run(partitions); }))
{
}

KafkaGroup::~KafkaGroup()
{
    {
        const std::scoped_lock lock(m_exchange->mutex);
        m_exchange->leaving = true;
    }
    m_exchange->taken.notify_one();
    m_left.wait_for(1s);
}

bool KafkaGroup::hasNewAssignment() const
{
    const std::scoped_lock lock(m_exchange->mutex);
    return m_exchange->assignment.has_value();
}

std::optional<KafkaAssignment> KafkaGroup::takeAssignment()
{
    const std::scoped_lock lock(m_exchange->mutex);
    if (m_exchange->assignment) {
        m_exchange->taken.notify_one();
    }
    return std::exchange(m_exchange->assignment, std::nullopt);
}

std::optional<std::string> KafkaGroup::takeTrouble()
{
    const std::scoped_lock lock(m_exchange->mutex);
    return std::exchange(m_exchange->trouble, std::nullopt);
}

void KafkaGroup::store(const std::map<int, KafkaPosition>& positions)
{
    const std::scoped_lock lock(m_exchange->mutex);
    // Under an assignment that the reader has yet to see, another member may have read further.
    const std::optional<KafkaAssignment>& pending = m_exchange->assignment;
    for (const auto& [partition, position] : positions) {
        const bool overtaken = pending && pending->partitions.contains(partition) &&
                               pending->partitions.at(partition).value_or(position).next > position.next;
        if (!overtaken) {
            m_exchange->stored[partition] = position;
        }
    }
}

} // namespace tidemark
