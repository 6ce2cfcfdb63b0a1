#pragma once

#include "engine/core/timing/latency_deadline.h"
#include "engine/core/timing/timing_log.h"
#include "engine/fleet/applied_batch.h"

namespace tidemark {

/// Times every update, and cuts the measurements into samples.
class TimingMeter {
public:
    explicit TimingMeter(const Clock& clock) : m_clock(clock) {}

    /// `waiting` is how many updates were in the queue that the batch came from.
    void add(const AppliedBatch& applied, std::size_t waiting = 0);
    /// Resets the count of missed deadlines.
    void setDeadline(std::optional<Duration> deadline);
    const std::optional<LatencyDeadline>& deadline() const { return m_deadline; }

    /// Samples are due 200 ms apart. They are closer at first, so that a short run has some to show.
    Instant nextSampleDue() const;
    void startOverWithShortSamples();
    /// The sources whose updates are in the present sample.
    std::span<const SourceId> sourcesInSample() const { return m_sources; }
    /// Call it just before takeSample(). `backend` is the one in use now.
    void describeSample(TimingOrigin origin, const BackendInfo& backend);
    /// That of the samples since startOverWithShortSamples(), which is those of a recording.
    const TimingOrigin& originSinceStartOver() const { return m_origin; }
    TimingSample takeSample(const MemoryUse& memory);

    /// The time since the engine started.
    double seconds() const { return seconds(m_clock.now()); }
    double seconds(Instant at) const { return toSeconds(at - m_start); }
    double lastSampleSeconds() const { return seconds(m_lastSample); }
    /// The latency over all samples taken so far.
    const LatencySummary& latency() const { return m_summary; }
    const LatencyBins& bins() const { return m_bins; }
    double latencySumUs() const { return m_sumUs; }

private:
    const Clock& m_clock;
    Instant m_start = m_clock.now();
    Instant m_lastSample = m_start;
    Instant m_shortSince = m_start;
    TimingSample m_sample;
    std::vector<SourceId> m_sources;
    /// The one that was in use when the present sample began.
    std::optional<BackendInfo> m_backend;
    TimingOrigin m_origin;
    LatencyHistogram m_recent;
    LatencyHistogram m_all;
    /// These three are those of m_all.
    LatencyBins m_bins;
    LatencySummary m_summary;
    double m_sumUs = 0;
    std::optional<LatencyDeadline> m_deadline;
};

} // namespace tidemark
