#pragma once

#include "engine/fleet/applied_batch.h"
#include "engine/outputs/message_sender.h"

#include <variant>

namespace tidemark {

/// Every so many results, or the latest once in so much real time.
using PublishEvery = std::variant<std::uint64_t, Duration>;

/// Sends results to a URL as JSON. The engine waits for a destination that is slow. While one is away or stalled,
/// the results that the queue cannot hold are counted and discarded.
class Publisher final : public BatchObserver {
public:
    /// Throws UsageError and InputError. `tell` is called on another thread.
    Publisher(const Url& url, PublishEvery every, const Quantiles& quantiles, MessageSender::Tell tell);

    void applied(const AppliedBatch& applied) override;

    /// Sends what is left. Call it when the engine has stopped.
    void finish();
    const MessageSender& sender() const { return m_sender; }

private:
    struct Result {
        Time time;
        std::string station;
        std::uint32_t count = 0;
        std::vector<float> values;
        /// Such as ,"forecast":1.5
        std::string findings;
    };

    void keep(const AppliedBatch& applied, std::size_t step);
    void publish(const Result& result);
    void tick(const std::stop_token& stop, Duration period);

    const PublishEvery m_every;
    /// Such as ,"p50":
    std::vector<std::string> m_keys;
    MessageSender m_sender;
    StallDetector m_stall;
    std::string m_message;
    std::uint64_t m_updates = 0;

    /// Guards the two below, if there is a ticker.
    std::mutex m_mutex;
    Result m_latest;
    bool m_fresh = false;
    std::condition_variable_any m_changed;
    std::jthread m_ticker;
};

} // namespace tidemark
