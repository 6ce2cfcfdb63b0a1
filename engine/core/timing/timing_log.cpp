#include "engine/core/timing/timing_log.h"

#include <algorithm>

namespace tidemark {

bool addIfSlow(std::vector<SlowUpdate>& slowest, const SlowUpdate& update)
{
    const auto place = std::ranges::upper_bound(slowest, update.latencyUs, std::greater(), &SlowUpdate::latencyUs);
    if (place - slowest.begin() >= static_cast<std::ptrdiff_t>(slowestKept)) {
        return false;
    }
    slowest.insert(place, update);
    slowest.resize(std::min(slowest.size(), slowestKept));
    return true;
}

void Pressure::add(const Pressure& other)
{
    batches += other.batches;
    largestBatch = std::max(largestBatch, other.largestBatch);
    deepestQueue = std::max(deepestQueue, other.deepestQueue);
    deadlineMisses += other.deadlineMisses;
}

TimingSample merged(std::span<const TimingSample> samples)
{
    if (samples.size() <= 1) {
        return samples.empty() ? TimingSample() : samples.front();
    }
    TimingSample all;
    all.startSeconds = samples.front().startSeconds;
    all.endSeconds = samples.back().endSeconds;
    LatencyHistogram histogram;
    for (const TimingSample& sample : samples) {
        histogram.add(sample.bins, sample.latency.maxUs);
        std::ranges::transform(all.stageUs, sample.stageUs, all.stageUs.begin(), std::plus());
        all.memory = {std::max(all.memory.ownBytes, sample.memory.ownBytes),
                      std::max(all.memory.usedBytes, sample.memory.usedBytes), sample.memory.totalBytes,
                      sample.memory.ownBytes >= all.memory.ownBytes ? sample.memory.index : all.memory.index};
        all.pressure.add(sample.pressure);
        all.origin.add(sample.origin);
        for (const SlowUpdate& update : sample.slowest) {
            addIfSlow(all.slowest, update);
        }
    }
    all.bins = histogram.bins();
    all.latency = histogram.summary(all.bins);
    return all;
}

void TimingLog::add(TimingSample sample)
{
    m_samples.push_back(std::move(sample));
    constexpr std::size_t mostOld = 800;
    if (m_samples.size() < recentSamples + mostOld) {
        return;
    }
    // Merge only the narrowest pair of old neighbours, to keep this short: it runs on the engine thread.
    std::size_t narrowest = 0;
    const auto pairSeconds = [this](std::size_t i) { return m_samples[i + 1].endSeconds - m_samples[i].startSeconds; };
    for (std::size_t i = 1; i + 1 < mostOld; ++i) {
        narrowest = pairSeconds(i) < pairSeconds(narrowest) ? i : narrowest;
    }
    m_samples[narrowest] = merged(std::span(m_samples).subspan(narrowest, 2));
    m_samples.erase(m_samples.begin() + static_cast<std::ptrdiff_t>(narrowest) + 1);
}

void TimingRun::cut(double fromSeconds, double toSeconds)
{
    std::erase_if(samples,
                  [&](const TimingSample& s) { return s.endSeconds < fromSeconds || s.endSeconds > toSeconds; });
    const TimingSample all = merged(samples);
    slowest = all.slowest;
    if (all.origin.empty()) {
        workload = "no updates";
    } else {
        workload = all.origin.workload();
        backend = all.origin.backend();
        cpuTookOver = all.origin.cpuTookOver();
    }
}

} // namespace tidemark
