#include "app/service/metrics_text.h"

#include <fmt/format.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <cmath>

namespace tidemark {
namespace {

using prometheus::MetricType;
using Labels = std::vector<prometheus::ClientMetric::Label>;

/// Collects samples into their families, in order of first use.
class Families {
public:
    prometheus::ClientMetric& add(MetricType type, const std::string& name, const char* help, Labels labels = {})
    {
        const std::string whole = "tidemark_" + name;
        auto family = std::ranges::find(m_all, whole, &prometheus::MetricFamily::name);
        if (family == m_all.end()) {
            family = m_all.insert(family, {whole, help, type, {}});
        }
        prometheus::ClientMetric& metric = family->metric.emplace_back();
        metric.label = std::move(labels);
        return metric;
    }

    void counter(const std::string& name, const char* help, std::uint64_t value, Labels labels = {})
    {
        add(MetricType::Counter, name + "_total", help, std::move(labels)).counter.value = static_cast<double>(value);
    }

    void gauge(const std::string& name, const char* help, auto value, Labels labels = {})
    {
        add(MetricType::Gauge, name, help, std::move(labels)).gauge.value = static_cast<double>(value);
    }

    std::string text() const { return prometheus::TextSerializer().Serialize(m_all); }

private:
    std::vector<prometheus::MetricFamily> m_all;
};

void addTotals(const EngineFigures& figures, Families& to)
{
    const Totals& totals = figures.totals;
    to.counter("updates", "Updates applied.", totals.updates);
    to.counter("dropped_updates", "Updates that were late, refused, or lost by a link.", totals.losses.dropped);
    to.counter("skipped_rows", "Bad rows.", totals.losses.skipped);
    to.counter("missing_readings", "Readings that were empty or a missing-value code.", totals.losses.missing);
    to.counter("alerts", "Alerts raised. A storm counts as all its cases.", figures.alerts);
    const AlarmCounts& alarms = figures.alarms;
    for (const auto& [state, count] : {std::pair("unacknowledged", alarms.needingAttention),
                                       {"acknowledged", alarms.acknowledged},
                                       {"muted", alarms.muted}}) {
        to.gauge("active_alarms", "Alarms whose conditions hold now.", count, {{"state", state}});
    }
    to.gauge("stations_out_of_service", "Stations that an operator has taken out.", alarms.outOfService);
    if (totals.deadline) {
        to.counter("deadline_misses", "Updates whose latency was over the deadline.", totals.deadline->misses);
    }
    if (totals.clock) {
        to.gauge("data_time_seconds", "The data's clock, from 1970.", toSeconds(totals.clock->time_since_epoch()));
    }
    to.gauge("uptime_seconds", "Time since the engine started.", totals.seconds);
}

void addLatency(const EngineFigures& figures, Families& to)
{
    prometheus::ClientMetric::Histogram& histogram =
        to.add(MetricType::Histogram, "latency_seconds", "From an update's arrival to its result.").histogram;
    std::vector<double> edgesUs;
    for (int decade = 10; decade < 10'000'000; decade *= 10) {
        edgesUs.insert(edgesUs.end(), {1.0 * decade, 2.5 * decade, 5.0 * decade});
    }
    edgesUs.insert(edgesUs.end(), {1e7, INFINITY});
    auto bin = figures.latencies.begin();
    for (const double edgeUs : edgesUs) {
        for (; bin != figures.latencies.end() && bin->upToUs <= edgeUs; ++bin) {
            histogram.sample_count += bin->count;
        }
        histogram.bucket.push_back({histogram.sample_count, edgeUs / 1e6});
    }
    histogram.sample_sum = figures.latencySumUs / 1e6;
}

void addBackend(const EngineFigures& figures, Families& to)
{
    const BackendInfo& backend = figures.backend.info;
    const MemoryUse memory = backend.onGpu ? figures.memory : MemoryUse();
    to.gauge("on_gpu", "1 while the index is on the GPU.", backend.onGpu ? 1 : 0);
    to.counter("gpu_faults", "Faults of the GPU.", figures.backend.faults.size());
    to.gauge("gpu_memory_bytes", "GPU memory that Tidemark has allocated.", memory.ownBytes);
    to.gauge("gpu_memory_used_bytes", "GPU memory that all programs use.", memory.usedBytes);
    to.gauge("gpu_memory_capacity_bytes", "All of the GPU's memory.", memory.totalBytes);
}

void addSources(std::span<const SourceStatus> sources, Families& to)
{
    std::map<std::string, int> timesUsed;
    for (const SourceStatus& source : sources) {
        const std::string title = titleOf(source.spec);
        const int number = ++timesUsed[title];
        const Labels labels = {{"source", number == 1 ? title : fmt::format("{} ({})", title, number)}};
        to.gauge("source_up", "1 while the source is running and can reach its peer.",
                 source.state == SourceStatus::State::Running ? 1 : 0, labels);
        to.gauge("source_updates_per_second", "Its recent rate.", source.updatesPerSecond, labels);
        to.counter("source_updates", "Its updates that were applied.", source.applied, labels);
        to.counter("source_dropped_updates", "Its updates that were dropped.", source.losses.dropped, labels);
        to.counter("source_skipped_rows", "Its bad rows.", source.losses.skipped, labels);
        to.counter("source_received_bytes", "What it has received, if it is live.", source.bytes, labels);
    }
}

void addChannels(const ServiceFigures& figures, Families& to)
{
    // Each series costs Prometheus memory, so with very many groups only the whole fleets are listed.
    constexpr std::size_t mostChannels = 1000;
    const bool listsGroups = figures.engine.channels.size() <= mostChannels;
    for (const EngineFigures::OfChannel& channel : figures.engine.channels) {
        if (!listsGroups && !channel.name.group.empty()) {
            continue;
        }
        Labels labels = {{"variable", channel.name.variable}, {"group", channel.name.group}};
        std::erase_if(labels, [](const auto& label) { return label.value.empty(); });
        to.gauge("stations", "Stations that hold readings.", channel.stationsHolding, labels);
        to.gauge("readings", "Readings held.", channel.readings, labels);
        if (channel.flaggedNow) {
            to.gauge("flagged_stations", "Stations that a check flags now.", *channel.flaggedNow, labels);
        }
        const auto results = figures.results.find(channel.name);
        labels.push_back({"percentile", ""});
        for (std::size_t q = 0; results != figures.results.end() && channel.readings > 0 && q < results->second.size();
             ++q) {
            labels.back().value = figures.quantiles.percentage(q);
            to.gauge("fleet_quantile", "The fleet's exact quantiles, in the readings' unit.", results->second[q],
                     labels);
        }
    }
}

void addStore(const StoreStatus& store, Families& to)
{
    to.gauge("store_writable", "0 while the store cannot be written.", store.error.empty() ? 1 : 0);
    to.gauge("store_bytes", "The size of the store's segments.", store.bytes);
    to.gauge("store_segments", "How many segments it has.", store.segments);
    to.counter("store_lost_updates", "Updates that were applied but could not be stored.", store.lost);
}

} // namespace

std::string metricsText(const ServiceFigures& figures)
{
    Families families;
    addTotals(figures.engine, families);
    addLatency(figures.engine, families);
    addBackend(figures.engine, families);
    addSources(figures.engine.sources, families);
    addChannels(figures, families);
    if (figures.engine.store) {
        addStore(*figures.engine.store, families);
    }
    return families.text();
}

std::string healthProblems(const EngineFigures& figures)
{
    std::string problems = figures.error.empty() ? "" : "the engine has stopped: " + figures.error + '\n';
    if (figures.store && !figures.store->error.empty()) {
        problems += "the store cannot be written: " + figures.store->error + '\n';
    }
    for (const SourceStatus& source : figures.sources) {
        if (source.state == SourceStatus::State::Failed) {
            problems += "the source " + titleOf(source.spec) + " has failed\n";
        }
    }
    return problems;
}

} // namespace tidemark
