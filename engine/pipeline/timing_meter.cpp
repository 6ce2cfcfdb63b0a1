#include "engine/pipeline/timing_meter.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tidemark {

using namespace std::chrono_literals;

void TimingMeter::add(const AppliedBatch& applied, std::size_t waiting)
{
    const auto microseconds = [](Duration duration) { return toSeconds(duration) * 1e6; };
    std::vector<SlowUpdate>& slowest = m_sample.slowest;
    const Duration limit = m_deadline ? m_deadline->limit : Duration::max();
    std::uint64_t updates = 0;
    std::uint64_t misses = 0;
    double queuedUs = 0;
    for (std::span<const Step> left = applied.steps; !left.empty();) {
        // Live updates arrive in blocks, and those of a block have one latency.
        const Step& first = left.front();
        const std::span<const Step> alike(left.begin(), std::ranges::find_if(left, [&first](const Step& step) {
                                              return step.since != first.since || step.kind != first.kind;
                                          }));
        left = left.subspan(alike.size());
        const std::size_t count = applied.places.empty()
                                      ? alike.size()
                                      : static_cast<std::size_t>(std::ranges::count_if(alike, &Step::countsAsUpdate));
        if (!first.isUpdate() || count == 0) {
            continue;
        }
        const Duration latency = applied.answered - first.since;
        m_recent.add(latency, count);
        queuedUs += microseconds(applied.started - first.since) * static_cast<double>(count);
        updates += count;
        misses += latency > limit ? count : 0;
        const double us = microseconds(latency);
        for (const Step& step : alike) {
            if (slowest.size() >= slowestKept && us <= slowest.back().latencyUs) {
                break;
            }
            if (step.countsAsUpdate()) {
                addIfSlow(slowest, {us, seconds(applied.answered), step.time,
                                    applied.stationOf(static_cast<std::size_t>(&step - applied.steps.data())),
                                    step.header.count});
            }
        }
    }
    if (updates > 0 && std::ranges::count(m_sources, applied.source) == 0) {
        m_sources.push_back(applied.source);
    }
    m_sample.pressure.add({updates > 0 ? 1U : 0U, updates, waiting, misses});
    if (m_deadline) {
        m_deadline->updates += updates;
        m_deadline->misses += misses;
    }
    const double inIndexUs = static_cast<double>(updates) * microseconds(applied.answered - applied.started);
    const TransferShares& shares = applied.results.transfers;
    m_sample.stageUs[0] += queuedUs;
    m_sample.stageUs[1] += inIndexUs * shares.upload;
    m_sample.stageUs[2] += inIndexUs * (1 - shares.upload - shares.download);
    m_sample.stageUs[3] += inIndexUs * shares.download;
}

void TimingMeter::setDeadline(std::optional<Duration> deadline)
{
    m_deadline = deadline ? std::optional(LatencyDeadline{*deadline}) : std::nullopt;
}

Instant TimingMeter::nextSampleDue() const
{
    return m_lastSample + std::clamp<Duration>((m_lastSample - m_shortSince) / 10, 10ms, 200ms);
}

void TimingMeter::startOverWithShortSamples()
{
    m_shortSince = m_lastSample;
    m_origin = {};
}

void TimingMeter::describeSample(TimingOrigin origin, const BackendInfo& backend)
{
    origin.add(m_backend.value_or(backend));
    origin.add(backend);
    m_backend = backend;
    m_sample.origin.add(origin);
    m_origin.add(origin);
}

TimingSample TimingMeter::takeSample(const MemoryUse& memory)
{
    m_sources.clear();
    TimingSample sample = std::exchange(m_sample, {});
    sample.startSeconds = seconds(std::exchange(m_lastSample, m_clock.now()));
    sample.endSeconds = seconds(m_lastSample);
    sample.memory = memory;
    sample.bins = m_recent.bins();
    sample.latency = m_recent.summary(sample.bins);
    m_all.add(m_recent);
    m_bins = m_all.bins();
    m_summary = m_all.summary(m_bins);
    m_sumUs = std::accumulate(sample.stageUs.begin(), sample.stageUs.end(), m_sumUs);
    m_recent.clear();
    return sample;
}

} // namespace tidemark
