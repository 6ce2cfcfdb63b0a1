#include "engine/bench/measure.h"

#include "engine/core/timing/latency_histogram.h"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace tidemark {

void markUnwritten(ReadingBuffer& answers)
{
    if (answers.isWide()) {
        std::ranges::fill(answers.resize<double>(answers.size()), -HUGE_VAL);
    } else {
        std::ranges::fill(answers.resize<float>(answers.size()), -HUGE_VALF);
    }
}

Player::Player(Method& method, const Workload& workload, const Results& expected, const Clock& clock)
    : m_method(method), m_workload(workload), m_expected(expected), m_clock(clock)
{
}

std::span<const UpdateHeader> Player::takeUpdates(std::size_t most)
{
    const auto rest = std::span(m_workload.cycle).subspan(m_played % m_workload.cycle.size());
    const auto updates = rest.first(std::min(most, rest.size()));
    m_played += updates.size();
    return updates;
}

void Player::verify(Results& results)
{
    m_method.gather(results);
    const std::size_t first = m_checked % m_workload.cycle.size();
    const auto right = [&](std::size_t from, std::size_t count) {
        const auto bytesOf = [count](const Results& all, std::size_t row) {
            const std::span<const char> bytes = all.values.view().subspan(row * all.width, count * all.width).bytes();
            return std::string_view(bytes.data(), bytes.size());
        };
        return std::equal(&results.counts[from], &results.counts[from] + count, &m_expected.counts[first + from]) &&
               bytesOf(results, from) == bytesOf(m_expected, first + from);
    };
    if (!right(0, results.counts.size())) {
        for (std::size_t i = 0; i < results.counts.size(); ++i) {
            m_wrong += right(i, 1) ? 0 : 1;
        }
    }
    m_checked += results.counts.size();
    markUnwritten(results.values);
}

void Player::verifyOutputs(std::size_t updates, std::span<const double> outputs)
{
    const std::size_t width = m_method.outputWidth();
    for (std::size_t i = 0; m_outputCheck && i < updates; ++i) {
        const std::optional<bool> right = outputs.size() == updates * width
                                              ? m_outputCheck(m_checked + i, outputs.subspan(i * width, width))
                                              : std::optional(false);
        m_outputsChecked += right ? 1 : 0;
        m_wrong += right.value_or(true) ? 0 : 1;
    }
}

/// Results are kept for a round of batches and checked between rounds, untimed and with the method idle.
Measurement Player::playFlatOut(std::size_t batchSize, Seconds duration, int repeats)
{
    constexpr std::size_t mostBatches = 16'384;
    constexpr std::size_t mostUpdates = 500'000;
    batchSize = std::min(batchSize, m_workload.cycle.size());
    Results blank{std::vector<std::uint32_t>(batchSize),
                  ReadingBuffer(m_expected.values.view().subspan(0, batchSize * m_expected.width)), m_expected.width};
    markUnwritten(blank.values);
    std::vector<Results> round(std::clamp<std::size_t>(mostUpdates / batchSize, 1, mostBatches), blank);
    std::vector<std::vector<double>> outputs(round.size(), std::vector<double>(batchSize * m_method.outputWidth()));
    std::vector<Instant> ends(round.size() + 1);
    std::vector<double> latenciesUs;
    std::vector<double> rates;
    const std::uint64_t playedBefore = m_played;
    Seconds total{};
    TransferShares transfers;
    std::chrono::duration<double, std::micro> longestFinish{};
    // A method that is slow enough to overrun gets fewer repeats.
    for (int repeat = 0; repeat < repeats && total < duration; ++repeat) {
        const std::uint64_t playedBeforeRepeat = m_played;
        Seconds timed{};
        do {
            const Seconds left = duration / repeats - timed;
            std::size_t batches = 0;
            ends[0] = m_clock.now();
            do {
                m_method.apply(m_workload.batch(takeUpdates(batchSize)), round[batches]);
                m_method.takeOutputs(outputs[batches]);
                ends[++batches] = m_clock.now();
            } while (batches < round.size() && ends[batches] - ends[0] < left);
            m_method.finish();
            const Instant finished = m_clock.now();
            timed += finished - ends[0];
            longestFinish = std::max<decltype(longestFinish)>(longestFinish, finished - ends[batches]);
            transfers = round[batches - 1].transfers;
            for (std::size_t i = 0; i < batches; ++i) {
                latenciesUs.push_back(std::chrono::duration<double, std::micro>(ends[i + 1] - ends[i]).count());
                verifyOutputs(round[i].counts.size(), outputs[i]);
                verify(round[i]);
            }
        } while (timed < duration / repeats);
        rates.push_back(static_cast<double>(m_played - playedBeforeRepeat) / timed.count());
        total += timed;
    }

    std::ranges::sort(latenciesUs);
    return {static_cast<double>(m_played - playedBefore) / total.count(),
            latenciesUs[latenciesUs.size() / 2],
            latenciesUs[latenciesUs.size() * 99 / 100],
            latenciesUs.back(),
            m_checked,
            m_wrong,
            std::ranges::min(rates),
            std::ranges::max(rates),
            transfers,
            longestFinish.count(),
            m_outputsChecked};
}

/// The time includes checking the results, since updates keep falling due. Deferred work counts only where it delays an
/// update.
Measurement Player::playAtRate(double updatesPerSecond, std::size_t batchSize, Seconds duration)
{
    struct Answered {
        Instant at;
        std::uint64_t through;
    };
    std::vector<Answered> batches;
    const auto offered = static_cast<std::uint64_t>(std::ceil(updatesPerSecond * duration.count()));
    Results results;
    const Instant start = m_clock.now();
    std::uint64_t done = 0;
    // Stops a fifth past the duration if the method has fallen behind.
    for (Seconds now{}; done < offered && (done == 0 || now < duration * 1.2); now = m_clock.now() - start) {
        const auto due = std::min(offered, static_cast<std::uint64_t>(now.count() * updatesPerSecond) + 1);
        if (due > done) {
            m_method.apply(m_workload.batch(takeUpdates(std::min(due - done, batchSize))), results);
            done += results.counts.size();
            batches.push_back({m_clock.now(), done});
            verify(results);
        }
    }
    const double rate = static_cast<double>(done) / std::max<Seconds>(m_clock.now() - start, duration).count();

    LatencyHistogram latencies;
    std::uint64_t update = 0;
    for (const Answered& batch : batches) {
        for (; update < batch.through; ++update) {
            const Seconds due(static_cast<double>(update) / updatesPerSecond);
            latencies.add(std::chrono::duration_cast<Duration>(batch.at - start - due));
        }
    }
    const LatencySummary latency = latencies.summary();
    return {rate, latency.p50Us, latency.p99Us, latency.maxUs, m_checked, m_wrong, rate, rate, results.transfers};
}

Measurement measure(Method& method, const Workload& workload, const Results& expected, std::size_t batchSize,
                    std::chrono::duration<double> duration, int repeats, OutputCheck outputCheck)
{
    Player player(method, workload, expected);
    player.setOutputCheck(std::move(outputCheck));
    player.playFlatOut(batchSize, duration / 4);
    return player.playFlatOut(batchSize, duration, repeats);
}

} // namespace tidemark
