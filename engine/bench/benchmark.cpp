#include "engine/bench/benchmark.h"

#include "engine/analysis/prediction_settings.h"
#include "engine/bench/channels/channel_method.h"
#include "engine/bench/counting_oracle.h"
#include "engine/bench/median_file.h"
#include "engine/bench/median_time.h"
#include "engine/bench/whole_job/ready_frames.h"

#include <cmath>
#include <cstring>
#include <utility>

namespace tidemark {
namespace {

std::unique_ptr<Backend> backendOf(const MethodSpec& spec)
{
    return openBackend(spec.onGpu ? BackendChoice::Cuda : BackendChoice::Cpu, spec.tuning);
}

std::vector<MethodSpec> gpuMethods()
{
    return {
#ifdef TIDEMARK_HAS_CUDA
        {"recipe", true, createRecipe},
        {"thrust", true, createTunedThrust},
        {"resort", true, createResort},
#else
        {"recipe", true},
        {"thrust", true},
        {"resort", true}, // Only their names are of use.
#endif
        {"cuda-single", true},
        {.name = "cuda-predict-single", .onGpu = true, .job = Job::Median},
        {"cuda-resident", true, nullptr, false, {.resident = true}},
        {"cuda-batch", true, nullptr, true},
        {.name = "cuda-predict", .onGpu = true, .batched = true, .job = Job::Median}};
}

} // namespace

bool MethodSpec::usuallyRunsOn(const std::string& workload) const
{
    if (hasChannels()) {
        return workload == "uniform";
    }
    return job == Job::Index || job == Job::UsersPredictor || workload == "uniform" ||
           (job == Job::Median && workload == "large");
}

std::vector<MethodSpec> methodsFor(const BackendInfo& backend, const std::string& predictor)
{
    std::vector<MethodSpec> methods = backend.onGpu ? gpuMethods() : std::vector<MethodSpec>();
    methods.insert(methods.end(), {{"std-merge", false, createStdMerge},
                                   {"cpu-single"},
                                   {"cpu-batch", false, nullptr, true},
                                   {.name = "cpu-predict", .batched = true, .job = Job::Median},
                                   {"cpu-threads", false, nullptr, true, {.cpuThreads = 0}}});
    for (std::size_t i = 0, narrow = methods.size(); i < narrow; ++i) {
        if (methods[i].batched && methods[i].job == Job::Index) {
            MethodSpec wide = methods[i];
            wide.narrowTwin = wide.name;
            wide.name += "-wide";
            methods.push_back(std::move(wide));
        }
    }
    if (!predictor.empty()) {
        MethodSpec users{
            .name = "predictor", .onGpu = backend.onGpu, .job = Job::UsersPredictor, .predictor = predictor};
        methods.push_back(users);
        users.name = "predictor-queued";
        users.batched = true;
        methods.push_back(users);
    }
    methods.push_back({"pipeline", backend.onGpu, nullptr, true, {}, Job::Whole});
    for (const char* const twin : {"cuda-single", "cuda-batch", "cpu-threads", "pipeline"}) {
        if (const auto found = std::ranges::find(methods, twin, &MethodSpec::name); found != methods.end()) {
            MethodSpec spread = *found;
            spread.name += "-channels";
            spread.oneChannelTwin = twin;
            methods.push_back(std::move(spread));
        }
    }
    for (MethodSpec& method : methods) {
        method.tuning.device = backend.card;
    }
    return methods;
}

std::vector<std::string> methodNames()
{
    BackendInfo gpu;
    gpu.onGpu = true;
    std::vector<std::string> names;
    std::ranges::transform(methodsFor(gpu, "any"), std::back_inserter(names), &MethodSpec::name);
    return names;
}

Trial::Trial(Workload workload, const Quantiles& quantiles) : m_quantiles(quantiles), m_own(caseOf(std::move(workload)))
{
}

Trial::Case Trial::caseOf(Workload workload) const
{
    Results expected = expectedResults(workload, m_quantiles);
    return {std::move(workload), std::move(expected)};
}

const Trial::Case& Trial::presorted()
{
    if (m_presorted) {
        return *m_presorted;
    }
    Workload sorted = withSortedFloats(m_own.workload);
    return m_presorted.emplace(m_own.workload.readings.isWide() ? caseOf(std::move(sorted))
                                                                : Case{std::move(sorted), m_own.expected});
}

/// The GPU's method asks first, so the readings lie in pinned memory if any method needs that.
const Trial::Case& Trial::wideCase(const Backend& backend)
{
    m_presorted.reset(); // The baselines are done by now, and the wide readings need the room.
    return m_wide ? *m_wide : m_wide.emplace(caseOf(withEveryDigit(backend, m_own.workload)));
}

OutputCheck Trial::medianCheck() const
{
    const std::optional<std::size_t> at = medianAmong(m_quantiles);
    const Results expected = at ? m_own.expected : expectedResults(m_own.workload, Quantiles::parse("50"));
    std::vector<double> medians(expected.counts.size());
    for (std::size_t i = 0; i < medians.size(); ++i) {
        medians[i] = expected.quantiles(i).value(at.value_or(0));
    }
    return [medians = std::move(medians)](std::uint64_t update, std::span<const double> outputs) {
        const double median = medians[update % medians.size()];
        return outputs[0] == median || (std::isnan(outputs[0]) && std::isnan(median));
    };
}

/// A predictor may have state, so its outputs do not repeat with the cycle. Only those that a run of lone updates
/// reaches can be compared. It gets up to five times the duration to pass the end of the second batch.
OutputCheck Trial::loneOutputsCheck(const Backend& backend, const std::string& predictor,
                                    Player::Seconds duration) const
{
    const std::unique_ptr<Method> method = createPredictorMethod(backend, m_own.workload, m_quantiles, predictor);
    std::vector<double> lone;
    Player player(*method, m_own.workload, m_own.expected);
    player.setOutputCheck([&](std::uint64_t, std::span<const double> outputs) {
        lone.insert(lone.end(), outputs.begin(), outputs.end());
        return std::nullopt;
    });
    const std::size_t twoBatches = 2 * std::min(backend.fullBatch(), m_own.workload.cycle.size());
    int turns = 1;
    while (player.playFlatOut(1, duration).checked < twoBatches && turns < 5) {
        ++turns;
    }
    return [lone = std::move(lone)](std::uint64_t update, std::span<const double> outputs) -> std::optional<bool> {
        if (update * outputs.size() >= lone.size()) {
            return std::nullopt;
        }
        return std::memcmp(outputs.data(), &lone[update * outputs.size()], outputs.size_bytes()) == 0;
    };
}

BenchRow Trial::rowFor(const MethodSpec& spec) const
{
    return {.workload = m_own.workload.name,
            .stations = m_own.workload.stations,
            .method = spec.name,
            .batchSize = 1,
            .measured = {},
            .onGpu = spec.onGpu,
            .ours = spec.baseline == nullptr,
            .held = m_own.workload.mostHeld(),
            .readingsPerUpdate = m_own.workload.readingsPerUpdate(),
            .width = spec.isWide() ? Width::Wide : m_own.workload.readings.width(),
            .predicts = spec.job != Job::Index};
}

BenchRow Trial::flatOut(const MethodSpec& spec, Player::Seconds duration, int repeats,
                        std::optional<std::size_t> batchSize)
{
    BenchRow row = rowFor(spec);
    if (spec.baseline != nullptr) {
        const auto& [input, expected] = presorted();
        row.width = Width::Narrow;
        row.measured = measure(*spec.baseline(input, m_quantiles), input, expected, 1, duration, repeats);
    } else if (spec.job == Job::Whole) {
        const Workload sent = spec.hasChannels() ? bySeries(m_own.workload) : m_own.workload;
        const auto [measured, job] =
            measureWholeJob(sent, m_quantiles, spec.onGpu ? BackendChoice::Cuda : BackendChoice::Cpu, spec.tuning,
                            duration, spec.hasChannels() ? Numbering::Series : Numbering::Stations);
        row.held = spec.hasChannels() ? 2 * sent.heldAtStart() : row.held;
        row.channels = job.channels;
        row.measured = measured;
        row.batchSize = job.batchSize;
        row.wholeJob = job;
    } else if (spec.hasChannels()) {
        measureChannels(spec, duration, repeats, row);
    } else {
        const std::unique_ptr<Backend> backend = backendOf(spec);
        const auto& [input, expected] = spec.isWide() ? wideCase(*backend) : m_own;
        std::optional<MedianFile> median;
        const std::string predictor = spec.job == Job::Median ? median.emplace().path() : spec.predictor;
        OutputCheck check;
        if (spec.job == Job::Median) {
            check = medianCheck();
        } else if (spec.job == Job::UsersPredictor && spec.batched) {
            check = loneOutputsCheck(*backend, predictor, duration);
        }
        const std::unique_ptr<Method> method = predictor.empty()
                                                   ? createIndexMethod(*backend, input, m_quantiles)
                                                   : createPredictorMethod(*backend, input, m_quantiles, predictor);
        row.batchSize = spec.batched ? std::min(batchSize.value_or(backend->fullBatch()), input.cycle.size()) : 1;
        const std::uint64_t residentBefore = method->index()->residentUpdates();
        row.measured = measure(*method, input, expected, row.batchSize, duration, repeats, std::move(check));
        row.memoryBytes = method->index()->footprint().bytes;
        if (spec.tuning.resident) {
            row.residentShare = static_cast<double>(method->index()->residentUpdates() - residentBefore) /
                                static_cast<double>(row.measured.checked);
        }
    }
    return row;
}

void Trial::measureChannels(const MethodSpec& spec, Player::Seconds duration, int repeats, BenchRow& row)
{
    const ChannelWorkload& spread =
        m_channels ? *m_channels : m_channels.emplace(spreadOverChannels(m_own.workload, m_quantiles));
    const std::unique_ptr<Backend> backend = backendOf(spec);
    row.batchSize = spec.batched ? std::min(backend->fullBatch(), m_own.workload.cycle.size()) : 1;
    ChannelMethod method(backend->createChannelIndex(m_quantiles), m_own.workload, spread, row.batchSize);
    row.measured = measure(method, m_own.workload, spread.expected, row.batchSize, duration, repeats);
    row.memoryBytes = method.footprint().bytes;
    row.held = spread.held;
    row.channels = static_cast<std::uint32_t>(spread.channels.size());
}

std::vector<BenchRow> Trial::underLoad(const MethodSpec& spec, Player::Seconds durationEach)
{
    const std::unique_ptr<Backend> backend = backendOf(spec);
    const std::unique_ptr<Method> method = createIndexMethod(*backend, m_own.workload, m_quantiles);
    Player player(*method, m_own.workload, m_own.expected);
    const double capacity = player.playFlatOut(backend->fullBatch(), durationEach / 4).updatesPerSecond;
    Measurement before;
    std::vector<BenchRow> rows;
    for (const double rate : {1e1, 3e1, 1e2, 3e2, 1e3, 3e3, 1e4, 3e4, 1e5, standardRate, 1e6, 3e6, 1e7, 3e7}) {
        if (rate < std::min(1e3, capacity / 30)) {
            continue;
        }
        const auto keptUp = [rate](const Measurement& measured) { return measured.updatesPerSecond >= 0.9 * rate; };
        BenchRow& row = rows.emplace_back(rowFor(spec));
        row.batchSize = backend->fullBatch();
        row.offered = rate;
        player.playAtRate(rate, row.batchSize, durationEach / 4);
        row.measured = player.playAtRate(rate, row.batchSize, durationEach);
        if (!keptUp(row.measured)) { // One stall of the machine is not yet overload.
            row.measured = player.playAtRate(rate, row.batchSize, durationEach);
        }
        const Measurement earlier = std::exchange(before, row.measured); // The player's counts are cumulative.
        row.measured.checked -= earlier.checked;
        row.measured.wrong -= earlier.wrong;
        if (!keptUp(row.measured)) {
            break;
        }
    }
    return rows;
}

/// Runs with and without stage timing alternate, so that anything else that slows the machine slows both.
StageTimes Trial::stageTimes(const MethodSpec& spec, std::size_t batchSize, Player::Seconds duration)
{
    constexpr int turns = 21;
    const std::unique_ptr<Method> method = createIndexMethod(*backendOf(spec), m_own.workload, m_quantiles);
    Player player(*method, m_own.workload, m_own.expected);
    const auto play = [&](bool timing) {
        method->index()->setStageTiming(timing);
        return player.playFlatOut(batchSize, duration / (2 * turns));
    };
    std::vector<double> uploads;
    std::vector<double> downloads;
    std::vector<double> costs;
    for (int turn = 0; turn < turns; ++turn) {
        const Measurement timed = play(true);
        const Measurement plain = play(false);
        if (plain.wrong > 0) {
            throw std::runtime_error("some answers were wrong");
        }
        uploads.push_back(timed.transfers.upload);
        downloads.push_back(timed.transfers.download);
        costs.push_back(plain.updatesPerSecond / timed.updatesPerSecond - 1);
    }
    return {
        std::min(batchSize, m_own.workload.cycle.size()), {medianOf(uploads), medianOf(downloads)}, medianOf(costs)};
}

} // namespace tidemark
