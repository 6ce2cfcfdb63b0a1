#include "engine/bench/whole_job/result_log.h"

#include "engine/analysis/prediction_settings.h"
#include "engine/bench/counting_oracle.h"

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

constexpr std::size_t mostStretches = 16;

/// About two million readings, and at most 4,096 updates.
std::size_t stretchLengthFor(const Workload& workload)
{
    return static_cast<std::size_t>(std::clamp((1 << 21) / std::max(workload.readingsPerUpdate(), 1.0), 1.0, 4096.0));
}

/// The predictor's last output, which for median.cu is its only one.
double outputOf(const AppliedBatch& applied, std::size_t step)
{
    return applied.findings.row(step).back();
}

template <class Number>
bool sameOrBothEmpty(Number a, Number b)
{
    return a == b || (std::isnan(a) && std::isnan(b));
}

/// Makes the readings just those that the updates use, since the oracle's time grows with all of them.
template <class Number>
void gatherReadings(Workload& part)
{
    const std::size_t total = readingsIn(part.start) + readingsIn(part.cycle);
    part.memory = std::make_unique_for_overwrite<float[]>(total * sizeof(Number) / sizeof(float));
    const std::span<Number> memory(reinterpret_cast<Number*>(part.memory.get()), total);
    std::uint32_t used = 0;
    for (std::vector<UpdateHeader>* const updates : {&part.start, &part.cycle}) {
        for (UpdateHeader& update : *updates) {
            part.batch({}).readingsOf(update).copyTo(memory.subspan(used, update.count));
            update.offset = used;
            used += update.count;
        }
    }
    part.readings = memory;
}

} // namespace

ResultLog::ResultLog(const Workload& workload, const Quantiles& quantiles)
    : m_workload(workload), m_quantiles(quantiles), m_medianAt(medianAmong(quantiles).value_or(0)),
      m_stretchLength(stretchLengthFor(workload)), m_seenOf(workload.stations), m_spacing(m_stretchLength)
{
}

void ResultLog::applied(const AppliedBatch& applied)
{
    const Instant now = WallClock::now();
    const std::scoped_lock lock(m_mutex);
    for (std::size_t first = 0; first < applied.steps.size();) {
        if (m_seen == m_nextStretch) {
            beginStretch();
        }
        const std::size_t count = std::min<std::uint64_t>(applied.steps.size() - first, m_nextStretch - m_seen);
        keep(applied, first, std::min(count, m_stretchLength - m_stretches.back().stations.size()));
        for (const UpdateHeader& update : applied.batch.updates.subspan(first, count)) {
            ++m_seenOf.at(update.station);
        }
        first += count;
        m_seen += count;
    }
    if (applied.findings.predictorColumns > 0) {
        checkOutputs(applied);
    }
    if (m_latencies) {
        for (const Step& step : applied.steps) {
            m_latencies->add(now - step.since);
        }
    }
    ++m_batches;
    m_lastSeen = now;
    if (m_seen >= m_awaited) {
        m_reached.notify_all();
    }
}

/// The length of the run is not known, so whenever there are enough stretches, every other one goes.
void ResultLog::beginStretch()
{
    if (m_stretches.size() == mostStretches) {
        for (std::size_t i = 1; i < mostStretches / 2; ++i) {
            m_stretches[i] = std::move(m_stretches[2 * i]);
        }
        m_stretches.resize(mostStretches / 2);
        m_spacing *= 2;
    }
    m_stretches.push_back({m_seenOf});
    m_nextStretch = m_seen + m_spacing;
}

void ResultLog::keep(const AppliedBatch& applied, std::size_t first, std::size_t count)
{
    Stretch& stretch = m_stretches.back();
    for (std::size_t i = first; i < first + count; ++i) {
        stretch.stations.push_back(applied.batch.updates[i].station);
        stretch.results.counts.push_back(applied.results.counts[i]);
        stretch.results.values.append(applied.results.quantiles(i));
        stretch.results.width = applied.results.width;
        if (applied.findings.predictorColumns > 0) {
            stretch.outputs.push_back(outputOf(applied, i));
        }
    }
}

/// This is on the clock, so it compares at the results' width. Within the stretches check() compares every digit.
void ResultLog::checkOutputs(const AppliedBatch& applied)
{
    applied.results.values.view().visit([&]<class Number>(std::span<const Number> values) {
        for (std::size_t i = 0; i < applied.steps.size(); ++i) {
            const Number median = values[i * applied.results.width + m_medianAt];
            const double output = outputOf(applied, i);
            const bool right = sameOrBothEmpty(static_cast<Number>(output), median) ||
                               output == applied.results.quantiles(i).value(m_medianAt);
            m_outputs.wrong += right ? 0 : 1;
        }
    });
    m_outputs.outputsChecked += applied.steps.size();
}

bool ResultLog::waitFor(std::uint64_t updates)
{
    std::unique_lock lock(m_mutex);
    m_awaited = updates;
    for (std::uint64_t before = UINT64_MAX; m_seen < updates && m_seen != before;) {
        before = m_seen;
        m_reached.wait_for(lock, std::chrono::seconds(10), [&] { return m_seen >= updates; });
    }
    m_awaited = UINT64_MAX;
    return m_seen >= updates;
}

std::uint64_t ResultLog::seen() const
{
    const std::scoped_lock lock(m_mutex);
    return m_seen;
}

std::uint64_t ResultLog::batches() const
{
    const std::scoped_lock lock(m_mutex);
    return m_batches;
}

Instant ResultLog::lastSeen() const
{
    const std::scoped_lock lock(m_mutex);
    return m_lastSeen;
}

void ResultLog::startTiming()
{
    const std::scoped_lock lock(m_mutex);
    m_latencies.emplace();
    m_nextStretch = m_seen;
}

LatencySummary ResultLog::latency() const
{
    const std::scoped_lock lock(m_mutex);
    return m_latencies ? m_latencies->summary() : LatencySummary();
}

/// A station's first update is the last of its cycle, and the others follow in order.
Workload ResultLog::workloadOf(const Stretch& stretch, std::span<const std::vector<UpdateHeader>> cycleOf) const
{
    const auto nth = [&](StationId id, std::uint64_t n) {
        return cycleOf[id][(n + cycleOf[id].size() - 1) % cycleOf[id].size()];
    };
    Workload part{{}, m_workload.stations, {}, {}, {}, m_workload.readings};
    std::vector<std::uint64_t> seenOf = stretch.before;
    for (StationId id = 0; id < cycleOf.size(); ++id) {
        if (seenOf[id] > 0) {
            part.start.push_back(nth(id, seenOf[id] - 1));
        }
    }
    for (const StationId id : stretch.stations) {
        part.cycle.push_back(nth(id, seenOf[id]++));
    }
    part.readings.isWide() ? gatherReadings<double>(part) : gatherReadings<float>(part);
    return part;
}

ResultLog::Verdict ResultLog::check(const std::vector<std::string>& names) const
{
    const std::scoped_lock lock(m_mutex);
    std::vector<std::vector<UpdateHeader>> byNumber(m_workload.stations);
    for (const UpdateHeader& update : m_workload.cycle) {
        byNumber[update.station].push_back(update);
    }
    std::vector<std::vector<UpdateHeader>> cycleOf(names.size());
    std::ranges::transform(names, cycleOf.begin(), [&](const std::string& name) { return byNumber.at(stoul(name)); });

    Verdict verdict = m_outputs;
    for (const Stretch& stretch : m_stretches) {
        const Results expected = expectedResults(workloadOf(stretch, cycleOf), m_quantiles);
        for (std::size_t i = 0; i < stretch.stations.size(); ++i) {
            const Readings quantiles = expected.quantiles(i);
            const bool right =
                stretch.results.counts[i] == expected.counts[i] &&
                std::ranges::equal(stretch.results.quantiles(i).values(), quantiles.values(),
                                   sameOrBothEmpty<double>) &&
                (stretch.outputs.empty() || sameOrBothEmpty(stretch.outputs[i], quantiles.value(m_medianAt)));
            verdict.wrong += right ? 0 : 1;
        }
        verdict.checked += stretch.stations.size();
    }
    return verdict;
}

} // namespace tidemark
