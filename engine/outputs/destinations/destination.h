#pragma once

#include "engine/formats/wire/update_encoder.h"
#include "engine/net/url.h"
#include "engine/net/waiting.h"
#include "engine/outputs/destinations/messages.h"

#include <atomic>
#include <memory>

namespace tidemark {

/// Where messages go. Once made, it is used on one thread. Its functions throw LinkError, and then close() follows.
class Destination {
public:
    /// How many of the messages the peer has, as far as can be known. Any thread may read it.
    using Progress = std::atomic<std::size_t>;

    virtual ~Destination() = default;

    virtual void open(const Stop& stop) = 0;
    /// Sends those from `done` on. After an error it is called again with the same messages.
    virtual void send(const Messages& messages, Progress& done, const Stop& stop) = 0;
    /// Called once a pollInterval while there is nothing to send.
    virtual void idle() {}
    /// Waits until what has been sent has left this machine's buffers.
    virtual void finish(const Stop& /*stop*/) {}
    virtual void close() = 0;

    /// Bytes that finish() is waiting for. Any thread may ask.
    virtual std::size_t buffered() const { return 0; }
    /// Whether an error may lose messages that count as done.
    virtual bool losesOnError() const { return false; }
};

/// What a destination is to carry.
struct Cargo {
    WireFormat format = WireFormat::Json;
    /// Results belong to the whole fleet, so they must stay in one order; updates only in each station's.
    bool results = false;
};

/// Opens nothing yet. Throws UsageError, and InputError for a file of settings or secrets that cannot be read.
using CreateDestination = std::unique_ptr<Destination>(const Url& url, Cargo cargo);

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
