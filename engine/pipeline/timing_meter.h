#pragma once

#include "applied_batch.h"
#include "deadline.h"
#include "timing_log.h"

namespace tidemark {

/// Times every update, and cuts the measurements into samples.
class TimingMeter {
public:
    /// `waiting` is how many updates were in the queue that the batch came from.
    void add(const AppliedBatch& applied, std::size_t waiting = 0);
    /// Starts the count of misses over.
    void setDeadline(std::optional<Duration> deadline);
    const std::optional<Deadline>& deadline() const { return m_deadline; }

    /// Samples are 200 ms apart; closer at first, so that a short run has some to show.
    Instant nextSampleDue() const;
    void startOverWithShortSamples() { m_shortSince = m_lastSample; }
    TimingSample takeSample(const MemoryUse& memory);

    double seconds(Instant at = WallClock::now()) const { return toSeconds(at - m_start); }
    double lastSampleSeconds() const { return seconds(m_lastSample); }
    /// Of all samples taken.
    const LatencySummary& latency() const { return m_summary; }
    LatencyBins bins() const { return m_all.bins(); }

private:
    Instant m_start = WallClock::now();
    Instant m_lastSample = m_start;
    Instant m_shortSince = m_start;
    TimingSample m_sample;
    LatencyHistogram m_recent;
    LatencyHistogram m_all;
    LatencySummary m_summary;
    std::optional<Deadline> m_deadline;
};

} // namespace tidemark
