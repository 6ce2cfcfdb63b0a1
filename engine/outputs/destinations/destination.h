#pragma once

#include "engine/formats/wire/update_encoder.h"
#include "engine/net/url.h"
#include "engine/net/waiting.h"
#include "engine/outputs/destinations/messages.h"

#include <atomic>
#include <memory>

namespace tidemark {

/// Where messages go. After construction only one thread uses it. After a LinkError, that thread calls close().
class Destination {
public:
    /// How many of the messages are known to have been sent, or have been discarded. Any thread may read it.
    using Progress = std::atomic<std::size_t>;
    /// `cause` is one of a few texts, and holds nothing that is particular to the message.
    using OnDiscard = std::function<void(std::string_view station, std::size_t bytes, const std::string& cause)>;

    virtual ~Destination() = default;

    /// Says who is told of each message that the destination will never take.
    void setOnDiscard(OnDiscard onDiscard) { m_onDiscard = std::move(onDiscard); }

    virtual void open(const StopCheck& stop) = 0;
    /// Sends the messages from number `done` on. After an error it is called again with the same messages.
    virtual void send(const Messages& messages, Progress& done, const StopCheck& stop) = 0;
    /// Called once a pollInterval while there is nothing to send.
    virtual void idle() {}
    /// Waits until what has been sent has left this machine's buffers.
    virtual void finish(const StopCheck& /*stop*/) {}
    virtual void close() = 0;

    /// How many bytes finish() is still waiting for. Any thread may call this.
    virtual std::size_t buffered() const { return 0; }
    /// Whether an error may lose messages that count as done.
    virtual bool losesOnError() const { return false; }
    /// Whether send() should next get, instead of the same messages, those not done and the ones queued since.
    virtual bool wantsLaterMessages() const { return false; }
    /// Whether the other end may keep each station's last message alone, for receivers that come later.
    virtual bool keepsLastMessages() const { return false; }

protected:
    /// Gives up one message, so that those behind it can go on.
    void discard(const Messages& messages, std::size_t i, Progress& done, const std::string& cause) const
    {
        ++done;
        tellLost(messages.station(i), messages[i].size(), cause);
    }

    /// For a message that already counts as done.
    void tellLost(std::string_view station, std::size_t bytes, const std::string& cause) const
    {
        if (m_onDiscard) {
            m_onDiscard(station, bytes, cause);
        }
    }

private:
    OnDiscard m_onDiscard;
};

/// What the messages to a destination hold.
struct MessageContent {
    WireFormat format = WireFormat::Json;
    /// Results describe the whole fleet, so all must stay in order. Updates need only stay in order for each station.
    bool results = false;
    /// Alerts stay in order too. A webhook takes one in each request.
    bool alerts = false;
};

/// Opens nothing yet. Throws UsageError, and InputError for a file of settings or secrets that cannot be read.
using CreateDestination = std::unique_ptr<Destination>(const Url& url, MessageContent content);

CreateDestination createDestination;
CreateDestination createHttpDestination;
CreateDestination createKafkaDestination;
CreateDestination createMqttDestination;
CreateDestination createSerialDestination;
CreateDestination createShmDestination;
CreateDestination createTcpDestination;
CreateDestination createTcpListenDestination;
CreateDestination createUdpDestination;

std::unique_ptr<Destination> createPipeDestination(const std::string& path);

} // namespace tidemark
