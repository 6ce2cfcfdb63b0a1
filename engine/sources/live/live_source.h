#pragma once

#include "engine/net/url.h"
#include "engine/sources/live/live_output.h"
#include "engine/sources/source_spec.h"

namespace tidemark {

/// The base of all live sources. The spec has exactly one input, except for a series of followed files.
class LiveSource : public Source {
public:
    /// `advice` says what to do if nothing arrives.
    LiveSource(SourceSpec spec, std::string advice);

    bool isLive() const final { return true; }
    void run(SourceOutput& sourceOutput) final;

protected:
    /// Returns when the input has ended, or throws Stopped.
    virtual void receive(LiveOutput& output) = 0;

    const SourceSpec& spec() const { return m_spec; }

private:
    SourceSpec m_spec;
    std::string m_advice;
};

/// Calls `attempt` again whenever it throws a LinkError, after a pause that grows until an update arrives. The
/// pause is at least as long as the peer has asked for.
void keepTrying(LiveOutput& output, const std::function<void()>& attempt, Backoff backoff = Backoff());

/// Returns what to try if nothing arrives at a source that listens at this endpoint.
std::string listenerAdvice(std::string_view scheme, const Endpoint& endpoint);

/// Opens nothing yet. Throws UsageError, and InputError for a file of settings or secrets that cannot be read.
using CreateLiveSource = std::unique_ptr<Source>(const SourceSpec& spec);

CreateLiveSource createFollowSource;
CreateLiveSource createHttpSource;
CreateLiveSource createKafkaSource;
CreateLiveSource createMqttSource;
CreateLiveSource createSerialSource;
CreateLiveSource createShmSource;
CreateLiveSource createTcpListenSource;
CreateLiveSource createTcpSource;
CreateLiveSource createUdpSource;

} // namespace tidemark
