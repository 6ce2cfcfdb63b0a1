#include "engine/bench/whole_job/result_log.h"

#include "engine/analysis/prediction_settings.h"
#include "engine/bench/counting_oracle.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace tidemark {
namespace {

constexpr std::size_t mostStretches = 16;

/// About two million readings, and at most 4,096 updates.
std::size_t stretchLengthFor(const Workload& workload)
{
    return static_cast<std::size_t>(std::clamp((1 << 21) / std::max(workload.readingsPerUpdate(), 1.0), 1.0, 4096.0));
}

std::uint32_t numberNamed(const std::string& name)
{
    return static_cast<std::uint32_t>(std::stoul(name));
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

ResultLog::ResultLog(const Workload& workload, const Quantiles& quantiles, Numbering numbering)
    : m_workload(workload), m_quantiles(quantiles), m_medianAt(medianAmong(quantiles).value_or(0)),
      m_stretchLength(stretchLengthFor(workload)), m_stepsPerUpdate(numbering == Numbering::Series ? 2 : 1),
      m_cycleOf(workload.stations), m_seenOf(workload.stations * m_stepsPerUpdate), m_spacing(m_stretchLength)
{
    for (const UpdateHeader& update : workload.cycle) {
        m_cycleOf[update.station].push_back(update);
    }
}

StationId ResultLog::memberOf(const AppliedBatch& applied, std::size_t step)
{
    const StationId station = applied.batch.updates[step].station;
    if (applied.places.empty()) {
        return station;
    }
    const ChannelId channel = applied.channelOf(step);
    if (channel >= m_memberOf.size() || station >= m_memberOf[channel].size()) [[unlikely]] {
        m_memberOf.resize(std::max<std::size_t>(m_memberOf.size(), channel + 1));
        m_memberOf[channel].resize(station + 1, noStation);
    }
    StationId& member = m_memberOf[channel][station];
    if (member == noStation) [[unlikely]] {
        const WorkloadSeries series{numberNamed(applied.stationOf(step)),
                                    numberNamed(applied.channelNameOf(step).variable)};
        member = static_cast<StationId>(m_members.size());
        m_members.push_back({channel, series.number()});
    }
    return member;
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
        keep(applied, first, std::min(count, m_stretchLength - m_stretches.back().members.size()));
        for (std::size_t step = first; step < first + count; ++step) {
            ++m_seenOf.at(memberOf(applied, step));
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
        stretch.members.push_back(memberOf(applied, i));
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
    const std::uint64_t steps = updates * m_stepsPerUpdate;
    m_awaited = steps;
    for (std::uint64_t before = UINT64_MAX; m_seen < steps && m_seen != before;) {
        before = m_seen;
        m_reached.wait_for(lock, std::chrono::seconds(10), [&] { return m_seen >= steps; });
    }
    m_awaited = UINT64_MAX;
    return m_seen >= steps;
}

std::uint64_t ResultLog::seen() const
{
    const std::scoped_lock lock(m_mutex);
    return m_seen / m_stepsPerUpdate;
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

/// The stretch's rows of one channel. A member's first update is the last of its cycle, and the others follow in order.
Workload ResultLog::workloadOf(const Stretch& stretch, ChannelId channel, std::span<const std::size_t> rows,
                               std::span<const Member> members) const
{
    const auto nth = [&](StationId member, std::uint64_t n) {
        const std::vector<UpdateHeader>& cycle = m_cycleOf.at(members[member].number);
        return cycle[(n + cycle.size() - 1) % cycle.size()];
    };
    Workload part{{}, m_workload.stations, {}, {}, {}, m_workload.readings};
    std::vector<std::uint64_t> seenOf = stretch.before;
    for (StationId member = 0; member < members.size(); ++member) {
        if (members[member].channel == channel && seenOf[member] > 0) {
            part.start.push_back(nth(member, seenOf[member] - 1));
        }
    }
    for (const std::size_t row : rows) {
        part.cycle.push_back(nth(stretch.members[row], seenOf[stretch.members[row]]++));
    }
    part.readings.isWide() ? gatherReadings<double>(part) : gatherReadings<float>(part);
    return part;
}

bool ResultLog::isRight(const Stretch& stretch, std::size_t row, const Results& expected, std::size_t expectedRow) const
{
    const Readings quantiles = expected.quantiles(expectedRow);
    return stretch.results.counts[row] == expected.counts[expectedRow] &&
           std::ranges::equal(stretch.results.quantiles(row).values(), quantiles.values(), sameOrBothEmpty<double>) &&
           (stretch.outputs.empty() || sameOrBothEmpty(stretch.outputs[row], quantiles.value(m_medianAt)));
}

ResultLog::Verdict ResultLog::check(const std::vector<std::string>& names) const
{
    const std::scoped_lock lock(m_mutex);
    std::vector<Member> members = m_members;
    for (std::size_t id = 0; m_members.empty() && id < names.size(); ++id) {
        members.push_back({0, numberNamed(names[id])});
    }

    Verdict verdict = m_outputs;
    for (const Stretch& stretch : m_stretches) {
        std::map<ChannelId, std::vector<std::size_t>> rowsOf;
        for (std::size_t row = 0; row < stretch.members.size(); ++row) {
            rowsOf[members.at(stretch.members[row]).channel].push_back(row);
        }
        for (const auto& [channel, rows] : rowsOf) {
            const Results expected = expectedResults(workloadOf(stretch, channel, rows, members), m_quantiles);
            for (std::size_t i = 0; i < rows.size(); ++i) {
                verdict.wrong += isRight(stretch, rows[i], expected, i) ? 0 : 1;
            }
        }
        verdict.checked += stretch.members.size();
    }
    return verdict;
}

} // namespace tidemark
