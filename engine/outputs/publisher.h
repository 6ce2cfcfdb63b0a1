#pragma once

#include "engine/fleet/applied_batch.h"
#include "engine/outputs/message_sender.h"

#include <map>
#include <variant>

namespace tidemark {

/// A count n publishes every nth result of each channel. A duration publishes each channel's latest result, at most
/// once in that much real time.
using PublishEvery = std::variant<std::uint64_t, Duration>;

/// Sends results to a URL as JSON. The engine waits for a destination that is slow. While the destination is
/// unreachable or stalled, results that do not fit in the queue are discarded, which is told and counted.
class Publisher final : public BatchObserver {
public:
    /// Throws UsageError and InputError. `onNote` is called on another thread.
    Publisher(const Url& url, PublishEvery every, const Quantiles& quantiles, MessageSender::OnNote onNote,
              const Clock& clock = systemClock());

    void applied(const AppliedBatch& applied) override;
    Receipt receipt() const override { return m_sender.receipt(); }

    /// Sends what is left. Call it when the engine has stopped.
    void finish();
    const MessageSender& sender() const { return m_sender; }

private:
    struct Result {
        Time time;
        std::string station;
        ChannelName channel;
        std::optional<Location> location;
        std::uint32_t count = 0;
        ReadingBuffer values;
        /// Formatted as JSON members, such as ,"forecast":1.5
        std::string findings;
    };

    static void copyResult(const AppliedBatch& applied, std::size_t step, Result& result);
    void publish(const Result& result);
    void publishPeriodically(const std::stop_token& stop, Duration period);

    const PublishEvery m_every;
    const Clock& m_clock;
    /// The JSON text before each quantile, such as ,"p50":
    std::vector<std::string> m_keys;
    MessageSender m_sender;
    StallDetector m_stall;
    std::string m_message;

    // For publishing every nth result.
    std::vector<std::uint64_t> m_updatesByChannel;
    Result m_result;

    // For publishing periodically. The queue is never full, since each result overwrites its channel's pending one.
    using LatestResults = std::map<ChannelId, Result>;
    /// Scratch space: the step of each channel's last update in a batch.
    std::map<ChannelId, std::size_t> m_lastSteps;
    BoundedQueue<LatestResults> m_latest;
    std::jthread m_periodicThread;
};

} // namespace tidemark
