#include "benchmarks/window_latency.h"

#include "engine/bench/median_file.h"
#include "engine/bench/median_time.h"
#include "ui/main_window.h"

#include <fmt/format.h>

#include <iostream>

namespace tidemark {
namespace {

class MedianCheck final : public BatchObserver {
public:
    void applied(const AppliedBatch& applied) override
    {
        for (std::size_t i = 0; i < applied.steps.size(); ++i) {
            if (applied.results.counts[i] > 0) {
                ++(i < applied.predicted.size() && applied.predicted[i] == applied.medians[i] ? right : wrong);
            }
        }
    }

    std::uint64_t right = 0;
    std::uint64_t wrong = 0;
};

/// The p99 of each stretch of the latency plot, once those have their full length.
std::vector<double> tailsOf(const Snapshot& snapshot)
{
    std::vector<double> tails;
    for (const PerformanceSample& sample : snapshot.performance) {
        if (sample.seconds > 2 && sample.latency.count > 0) {
            tails.push_back(sample.latency.p99Us);
        }
    }
    return tails;
}

} // namespace

void measureWindowLatency(FrameMeter& meter, Duration length)
{
    const MedianFile median;
    EngineSettings settings;
    settings.snapshots = settings.prediction.forecast = settings.prediction.checks = true;
    settings.prediction.stationForecast = true;
    settings.prediction.predictor = median.path();
    MedianCheck check;
    Monitor monitor(settings, {&check});
    MainWindow window(monitor);
    window.resize(1920, 1080);
    window.show();
    monitor.replaceSources({{{"sim:uniform?period=3ms"}, {}, 1}});
    meter.measure(monitor, window, length);

    monitor.engine().stopSources();
    const Totals totals = monitor.engine().totals();
    const std::vector<double> tails = tailsOf(monitor.snapshot());
    if (check.right == 0 || check.wrong > 0 || totals.losses.dropped > 0 || tails.empty()) {
        throw std::runtime_error(fmt::format("{} outputs were right and {} wrong, and {} updates dropped. {}",
                                             check.right, check.wrong, totals.losses.dropped,
                                             monitor.snapshot().prediction.predictorError));
    }
    std::cout << fmt::format(
        "real time: {:.0f} updates/s; p50 {:.0f}, p99 {:.0f}, longest {:.0f} us; p99 of the median "
        "stretch {:.0f} us; {} of {} stretches over 1 ms; {} outputs checked\n",
        static_cast<double>(totals.updates) / toSeconds(length), totals.latency.p50Us, totals.latency.p99Us,
        totals.latency.maxUs, medianOf(tails), std::ranges::count_if(tails, [](double us) { return us > 1000; }),
        tails.size(), check.right);
}

} // namespace tidemark
