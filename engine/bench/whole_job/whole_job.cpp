#include "engine/bench/whole_job/whole_job.h"

#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/bench/median_file.h"
#include "engine/bench/whole_job/result_log.h"
#include "engine/bench/whole_job/ring_producers.h"
#include "engine/pipeline/engine.h"

#include <algorithm>

namespace tidemark {
namespace {

constexpr std::size_t producerCount = 8;

class WholeJobRun {
public:
    WholeJobRun(const Workload& workload, EngineSettings settings, Numbering numbering)
        : m_log(workload, settings.quantiles, numbering), m_producers(workload, producerCount, numbering)
    {
        ColumnChoice columns;
        if (numbering == Numbering::Series) {
            columns.variables = {"all"};
            columns.group = "group";
        }
        startEngine(std::move(settings), numbering == Numbering::Stations);
        for (const std::string& url : m_producers.urls()) {
            m_engine->addSource({{url}, columns, {}});
            ++m_job.producers;
        }
        m_producers.sendStart();
        m_log.waitFor(m_producers.sent());
    }

    std::pair<Measurement, WholeJob> measure(Duration length)
    {
        m_producers.sendFlatOut(length / 2);
        m_log.waitFor(m_producers.sent());
        timeFlatOut(2 * length);
        timeLatency(length);
        verify();
        return {m_measured, m_job};
    }

private:
    void startEngine(EngineSettings settings, bool withPredictor)
    {
        settings.prediction.forecast = true;
        settings.prediction.checks = true;
        try {
            settings.prediction.predictor = withPredictor ? m_median.emplace().path() : "";
            m_engine = std::make_unique<Engine>(settings, std::vector<BatchObserver*>{&m_log});
            m_job.predicted = withPredictor;
        } catch (const PredictorError& error) {
            m_job.whyNoPredictor = error.what();
            settings.prediction.predictor.clear();
            m_engine = std::make_unique<Engine>(settings, std::vector<BatchObserver*>{&m_log});
        }
    }

    /// Each repeat begins and ends with every ring and stage empty, which takes some milliseconds, so it must be long.
    void timeFlatOut(Duration length)
    {
        constexpr int repeats = 3;
        const std::uint64_t updatesBefore = m_log.seen();
        const std::uint64_t batchesBefore = m_log.batches();
        std::vector<double> rates;
        Duration total{};
        while (rates.size() < repeats && total < repeats * length) {
            const std::uint64_t before = m_log.seen();
            const Instant start = WallClock::now();
            m_producers.sendFlatOut(length);
            const Instant end = m_log.waitFor(m_producers.sent()) ? m_log.lastSeen() : WallClock::now();
            rates.push_back(static_cast<double>(m_log.seen() - before) / toSeconds(end - start));
            total += end - start;
        }
        const std::uint64_t updates = m_log.seen() - updatesBefore;
        m_measured.updatesPerSecond = static_cast<double>(updates) / toSeconds(total);
        m_measured.slowestRepeat = std::ranges::min(rates);
        m_measured.fastestRepeat = std::ranges::max(rates);
        m_job.batchSize = updates / std::max<std::uint64_t>(m_log.batches() - batchesBefore, 1);
    }

    /// Returns whether the engine kept up with nine tenths of the rate.
    bool playPaced(Duration length)
    {
        m_producers.sendAtRate(m_job.pacedRate, length / 4);
        m_log.waitFor(m_producers.sent());
        m_log.startTiming();
        const Instant start = WallClock::now();
        m_producers.sendAtRate(m_job.pacedRate, length);
        m_log.waitFor(m_producers.sent());
        return (m_log.lastSeen() - start) * 9 / 10 <= length;
    }

    /// Short batches cost more for each update, so an engine may not follow even half of its full speed.
    void timeLatency(Duration length)
    {
        constexpr int mostTries = 4;
        m_job.pacedRate = std::clamp(m_measured.updatesPerSecond / 2, 1.0, standardRate);
        for (int tries = 1; !playPaced(length) && tries < mostTries; ++tries) {
            m_job.pacedRate /= 4;
        }
        const LatencySummary latency = m_log.latency();
        m_measured.p50Us = latency.p50Us;
        m_measured.p99Us = latency.p99Us;
        m_measured.maxUs = latency.maxUs;
    }

    void verify()
    {
        m_engine->stopSources();
        if (const std::string error = m_engine->error(); !error.empty()) {
            throw std::runtime_error(error);
        }
        if (m_engine->backendStatus().info.onGpu != m_engine->backend().onGpu) {
            throw std::runtime_error("the GPU failed during the whole job");
        }
        m_job.sent = m_producers.sent();
        m_job.lost = std::max(m_job.sent, m_log.seen()) - std::min(m_job.sent, m_log.seen());
        // The engine's channel without a name stays empty if the variables have names.
        m_job.channels = std::max(static_cast<std::uint32_t>(m_engine->channels().size()) - 1, 1U);
        m_job.alerts = m_engine->prediction().alerts;
        const ResultLog::Verdict verdict = m_log.check(m_engine->stationNames());
        const std::uint64_t unpredicted = m_job.predicted ? m_log.seen() - verdict.outputsChecked : 0;
        m_measured.checked = verdict.checked;
        m_measured.outputsChecked = verdict.outputsChecked;
        m_measured.wrong = verdict.wrong + m_job.lost + unpredicted;
    }

    Measurement m_measured;
    WholeJob m_job;
    ResultLog m_log;
    RingProducers m_producers;
    std::optional<MedianFile> m_median;
    std::unique_ptr<Engine> m_engine;
};

} // namespace

std::pair<Measurement, WholeJob> measureWholeJob(const Workload& workload, const Quantiles& quantiles,
                                                 BackendChoice backend, const BackendTuning& tuning,
                                                 Player::Seconds duration, Numbering numbering)
{
    // The forecast needs the median. Where there is no room for it, it is the only quantile.
    const Quantiles used = medianAmong(withMedian(quantiles)) ? withMedian(quantiles) : Quantiles::parse("50");
    return WholeJobRun(workload, {.backend = backend, .quantiles = used, .tuning = tuning}, numbering)
        .measure(std::chrono::duration_cast<Duration>(duration));
}

} // namespace tidemark
