#include "engine/net/brokers/kafka_consumer.h"

#include "engine/net/link_error.h"
#include "engine/net/waiting.h"

#include <fmt/format.h>

#include <algorithm>
#include <queue>
#include <ranges>
#include <thread>
#include <utility>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

std::int64_t startOffset(const Url& url)
{
    url.allowOnly({"user", "path", "offset", "group", "config", "password-env", "password-file"});
    const std::string text = url.setting("offset");
    if (text.empty() || std::isalpha(static_cast<unsigned char>(text.front())) != 0) {
        const bool atEnd = url.choice("offset", {"start", "end", "earliest", "latest", "beginning"}) % 2 == 1;
        return atEnd ? RD_KAFKA_OFFSET_END : RD_KAFKA_OFFSET_BEGINNING;
    }
    const std::int64_t number = url.number("offset", 0, INT32_MIN, INT64_MAX);
    return number >= 0 ? number : RD_KAFKA_OFFSET_TAIL(-number);
}

std::vector<Url::Setting> defaultProperties(const Url& url, std::int64_t offset)
{
    std::vector<Url::Setting> properties = {
        {"auto.offset.reset", offset == RD_KAFKA_OFFSET_END ? "latest" : "earliest"},
        {"auto.commit.interval.ms", "1000"},
        {"fetch.wait.max.ms", "100"}};
    if (const std::string group = url.setting("group"); !group.empty()) {
        properties.emplace_back("group.id", group);
    }
    return properties;
}

/// For a client that is in no group. librdkafka's limits on prefetching hold for each partition's queue.
KafkaSettings readerSettings(KafkaSettings settings, std::size_t partitions)
{
    const auto share = [partitions](std::size_t all, std::size_t least) {
        return std::to_string(std::max(all / std::max<std::size_t>(partitions, 2), least));
    };
    std::vector<Url::Setting>& properties = settings.properties;
    std::erase_if(properties, [](const Url::Setting& property) { return property.first.starts_with("group."); });
    properties.insert(properties.begin(), {{"queued.max.messages.kbytes", share(65'536, 1024)},
                                           {"queued.min.messages", share(200'000, 1000)}});
    properties.emplace_back("enable.partition.eof", "true");
    properties.emplace_back("enable.auto.commit", "false");
    properties.emplace_back("enable.auto.offset.store", "false");
    properties.emplace_back("auto.offset.reset", "error");
    return settings;
}

/// A partition's next message, waiting for its turn.
struct MergeEntry {
    KafkaPartition::Rank rank;
    /// Partitions take turns among messages of the same time.
    std::size_t turn = 0;
    std::size_t partition = 0;

    auto operator<=>(const MergeEntry&) const = default;
};

} // namespace

KafkaConsumerSettings::KafkaConsumerSettings(const Url& url)
    : offset(startOffset(url)), client(url, defaultProperties(url, offset)),
      inGroup(!client.property("group.id").empty())
{
    if (inGroup && offset != RD_KAFKA_OFFSET_BEGINNING && offset != RD_KAFKA_OFFSET_END) {
        url.refuse("a group keeps its own offsets; offset= says only where a new one begins, at start or end");
    }
    if (inGroup) { // The config= file may say it too. librdkafka gives "latest" back under its older name.
        offset = client.property("auto.offset.reset") == "largest" ? RD_KAFKA_OFFSET_END : RD_KAFKA_OFFSET_BEGINNING;
    }
}

KafkaConsumer::KafkaConsumer(const KafkaConsumerSettings& settings, Reports reports, const Clock& clock)
    : m_settings(settings), m_reports(std::move(reports)), m_clock(clock),
      m_scout(readerSettings(settings.client, 1), RD_KAFKA_CONSUMER, {}), m_lastFetch(clock.now())
{
}

KafkaConsumer::~KafkaConsumer()
{
    awaitArrivals(2s, Instant::max());
}

void KafkaConsumer::checkOutage()
{
    if (m_reader) {
        rd_kafka_poll(m_reader->handle(), 0);
    }
    rd_kafka_poll(m_scout.handle(), 0);
    if (const std::optional<std::string> outage = m_scout.takeOutage()) {
        m_outage = *outage;
        m_upUnreported = false;
        m_interrupted = true;
        m_nextTopicCheck = std::min(m_nextTopicCheck, WallClock::now() + 1s);
        m_reports.link(false, m_outage);
    }
}

/// Asks for the topic's metadata every few seconds, to find new partitions and to notice the end of an outage.
void KafkaConsumer::checkTopic()
{
    if (!m_leadersAnswer.valid() && WallClock::now() >= m_nextTopicCheck) {
        m_leadersAnswer = m_scout.askForLeaders();
    }
    if (!m_leadersAnswer.valid() ||
        m_leadersAnswer.wait_for(m_lanes.empty() ? pollInterval : 0ms) != std::future_status::ready) {
        return;
    }
    try {
        m_leaders = m_leadersAnswer.get();
        addPartitions();
        m_outage.clear();
        m_nextTopicCheck = WallClock::now() + 5s;
        m_upUnreported = true;
    } catch (const LinkError& error) {
        m_nextTopicCheck = WallClock::now() + 1s;
        m_upUnreported = false;
        m_reports.link(false,
                       m_outage.empty() || dynamic_cast<const Refused*>(&error) != nullptr ? error.what() : m_outage);
    }
}

void KafkaConsumer::addPartitions()
{
    if (m_leaders.empty()) {
        throw Refused("the topic has no partitions");
    }
    if (!m_reader) {
        m_reader.emplace(readerSettings(m_settings.client, m_leaders.size()), RD_KAFKA_CONSUMER,
                         KafkaClient::Callbacks());
        m_firstPartitions = m_leaders.size();
    }
    while (m_lanes.size() < m_leaders.size()) {
        // A partition that is added later holds only new messages, so it is read from its start.
        const bool addedLater = m_lanes.size() >= m_firstPartitions;
        m_lanes.push_back({std::make_unique<KafkaPartition>(*m_reader, static_cast<int>(m_lanes.size()), addedLater,
                                                            m_arrived, m_reports.trouble)});
        const auto resumed = m_settings.resumed.find(static_cast<int>(m_lanes.size()) - 1);
        if (resumed != m_settings.resumed.end()) {
            m_lanes.back().partition->resumeAt(resumed->second);
            m_lanes.back().wasRead = true;
        }
        if (!m_settings.inGroup) {
            const bool isNew = addedLater || (!m_settings.resumed.empty() && resumed == m_settings.resumed.end());
            m_lanes.back().partition->assign({isNew ? RD_KAFKA_OFFSET_BEGINNING : m_settings.offset});
        }
    }
    if (m_settings.inGroup && !m_group) {
        m_group.emplace(m_settings.client, static_cast<int>(m_lanes.size()));
    }
}

void KafkaConsumer::checkGroup()
{
    if (const std::optional<std::string> trouble = m_group->takeTrouble(); trouble && m_outage.empty()) {
        m_reports.trouble(*trouble, 0);
    }
    if (!m_group->hasNewAssignment()) {
        return;
    }
    // The group waits for a second. What arrives later is read again by a partition's next owner.
    awaitArrivals(1s, WallClock::now() + 700ms);
    m_checkpoints.clear();
    const std::optional<KafkaAssignment> assignment = m_group->takeAssignment();
    if (!assignment) {
        return;
    }
    m_groupIsSettled = assignment->isSettled;
    m_regrouping = true;
    if (!assignment->partitions.empty() && assignment->partitions.rbegin()->first >= std::ssize(m_leaders)) {
        m_leaders.resize(assignment->partitions.rbegin()->first + 1, -1); // The group has seen new partitions first.
        addPartitions();
    }
    // In a group that has run before, all that a partition without a position holds has yet to be read.
    const std::int64_t offset = assignment->groupIsNew ? m_settings.offset : RD_KAFKA_OFFSET_BEGINNING;
    bool lostOne = false;
    for (int number = 0; const Lane& lane : m_lanes) {
        if (const auto given = assignment->partitions.find(number++); given != assignment->partitions.end()) {
            lane.partition->assign({offset, given->second, m_settings.rebuilds});
        } else {
            lane.partition->revoke();
            lostOne = lostOne || lane.wasRead;
        }
    }
    if (lostOne && assignment->isSettled && m_settings.rebuilds) {
        for (Lane& lane : m_lanes) {
            lane.partition->rewind();
            lane.wasRead = false;
        }
        m_reports.startOver();
    }
    m_rangeQueries.clear(); // Their answers may be older than the positions.
}

/// Each leader is asked by itself, so that one that cannot be reached holds up only its own partitions.
void KafkaConsumer::checkRanges()
{
    for (auto& [leader, query] : m_rangeQueries) {
        if (query.answer.valid() && query.answer.wait_for(0ms) == std::future_status::ready) {
            const std::map<int, KafkaRange> ranges = query.answer.get();
            std::ranges::for_each(ranges, [this](const auto& one) { setRange(one.first, one.second); });
            query.nextTry = WallClock::now() + (ranges.empty() ? 500ms : pollInterval);
        }
    }
    std::map<int, std::vector<int>> wanted;
    for (std::size_t number = 0; number < m_lanes.size(); ++number) {
        if (m_lanes[number].partition->needsRange()) {
            wanted[number < m_leaders.size() ? m_leaders[number] : -1].push_back(static_cast<int>(number));
        }
    }
    for (auto& [leader, partitions] : wanted) {
        if (RangeQuery& query = m_rangeQueries[leader]; !query.answer.valid() && WallClock::now() >= query.nextTry) {
            query.answer = m_scout.askForRanges(std::move(partitions));
        }
    }
    // What is produced after this report is known to be no backlog.
    if (m_upUnreported &&
        std::ranges::none_of(m_rangeQueries, [](const auto& query) { return query.second.answer.valid(); })) {
        m_upUnreported = false;
        m_reports.link(true, fmt::format("connected; the topic has {} partition{}", m_lanes.size(),
                                         m_lanes.size() == 1 ? "" : "s"));
    }
}

/// Where a group begins is committed at once. Otherwise, if nothing ever arrived, offset=end would begin anew.
void KafkaConsumer::setRange(int number, KafkaRange range)
{
    KafkaPartition& partition = *m_lanes[number].partition;
    const bool begins = m_group && !partition.position();
    partition.setRange(range);
    if (const std::optional<KafkaPosition> position = partition.position(); begins && position) {
        m_group->store({{number, *position}});
    }
}

/// For a partition of which nothing has been fetched.
bool KafkaConsumer::holdsUpOthers(std::size_t number)
{
    Lane& lane = m_lanes[number];
    if (!lane.partition->isBehind()) {
        lane.awaitedSince.reset();
        lane.passedOver = false;
        return false;
    }
    const Instant now = m_clock.now();
    if (!lane.awaitedSince || !m_outage.empty()) {
        lane.awaitedSince = now;
    }
    if (now - *lane.awaitedSince > answerTimeout && !std::exchange(lane.passedOver, true)) {
        m_reports.trouble(fmt::format("partition {} does not answer; results lack its messages until it does", number),
                          0);
    }
    return !lane.passedOver;
}

void KafkaConsumer::merge()
{
    std::priority_queue<MergeEntry, std::vector<MergeEntry>, std::greater<>> heads;
    std::size_t turn = 0;
    const auto offer = [&](std::size_t number) { // Returns whether merging may go on.
        Lane& lane = m_lanes[number];
        const std::optional<KafkaPartition::Rank> rank = lane.partition->peek();
        if (rank) {
            heads.push({*rank, turn++, number});
            lane.awaitedSince.reset();
            lane.passedOver = false;
        }
        return rank || !holdsUpOthers(number);
    };
    bool goesOn = true;
    for (std::size_t number = 0; number < m_lanes.size(); ++number) {
        goesOn = offer(number) && goesOn;
    }
    if (m_groupIsSettled && goesOn && (heads.empty() || heads.top().rank.age == KafkaAge::Fresh)) {
        m_regrouping = false;
    }
    if (heads.empty()) {
        m_interrupted = m_interrupted || !m_outage.empty();
    } else if (std::exchange(m_interrupted, false)) {
        m_holdUntil = WallClock::now() + 300ms;
    }
    goesOn = goesOn && (heads.size() == m_lanes.size() || WallClock::now() >= m_holdUntil);

    constexpr std::size_t mostMessages = 1024;
    constexpr std::size_t mostBytes = std::size_t{16} << 20;
    for (std::size_t bytes = 0; goesOn && !heads.empty() && m_messages.size() < mostMessages && bytes < mostBytes;) {
        const std::size_t number = heads.top().partition;
        heads.pop();
        m_lanes[number].wasRead = true;
        bytes += m_messages.emplace_back(m_lanes[number].partition->take()).owner->len;
        goesOn = offer(number);
    }
}

std::span<const KafkaMessage> KafkaConsumer::fetch()
{
    if (const Instant now = m_clock.now(); now - std::exchange(m_lastFetch, now) > 2s) {
        m_interrupted = true;
        std::ranges::for_each(m_lanes, [](Lane& lane) { lane.awaitedSince.reset(); });
    }
    checkOutage();
    checkTopic();
    if (m_group) {
        checkGroup();
    }
    checkRanges();
    merge();
    if (m_messages.empty()) {
        m_arrived.waitUntil(WallClock::now() + pollInterval);
        merge();
    }
    return m_messages;
}

std::map<int, KafkaBookmark> KafkaConsumer::bookmarks() const
{
    std::map<int, KafkaBookmark> all;
    for (int number = 0; number < std::ssize(m_lanes); ++number) {
        if (const std::optional<KafkaBookmark> bookmark = m_lanes[number].partition->bookmark()) {
            all[number] = *bookmark;
        }
    }
    return all;
}

void KafkaConsumer::acknowledge(Receipt receipt)
{
    m_messages.clear();
    if (!m_group) {
        return;
    }
    std::map<int, KafkaPosition> positions;
    for (int number = 0; number < std::ssize(m_lanes); ++number) {
        if (const std::optional<KafkaPosition> position = m_lanes[number].partition->position()) {
            positions[number] = *position;
        }
    }
    if (m_checkpoints.empty() || m_checkpoints.back().positions != positions) {
        constexpr std::size_t mostCheckpoints = 256;
        if (m_checkpoints.size() == mostCheckpoints) {
            m_checkpoints.pop_back();
        }
        m_checkpoints.push_back({std::move(positions), std::move(receipt)});
    }
    storeArrived();
}

/// Returns whether any checkpoint has arrived.
bool KafkaConsumer::storeArrived()
{
    const auto latest = std::ranges::find_if(m_checkpoints | std::views::reverse,
                                             [](const Checkpoint& one) { return one.receipt() == Delivery::Arrived; });
    if (latest == m_checkpoints.rend()) {
        return false;
    }
    m_group->store(latest->positions);
    m_checkpoints.erase(m_checkpoints.begin(), latest.base());
    return true;
}

/// Gives up when nothing has arrived for the time `patience`.
void KafkaConsumer::awaitArrivals(Duration patience, Instant latest)
{
    for (Instant lastArrival = WallClock::now();; std::this_thread::sleep_for(2ms)) {
        lastArrival = storeArrived() ? WallClock::now() : lastArrival;
        if (m_checkpoints.empty() || m_checkpoints.front().receipt() == Delivery::Failed ||
            WallClock::now() >= std::min(lastArrival + patience, latest)) {
            return;
        }
    }
}

} // namespace tidemark
