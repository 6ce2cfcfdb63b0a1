#include "engine/outputs/publisher.h"

#include <fmt/format.h>

#include <cmath>
#include <ranges>
#include <utility>

namespace tidemark {

using namespace std::chrono_literals;

Publisher::Publisher(const Url& url, PublishEvery every, const Quantiles& quantiles, MessageSender::Tell tell)
    : m_every(every), m_sender(url.title(), createDestination(url, {.results = true}),
                               {.firstPatience = std::nullopt, .outlastsRefusals = true}, std::move(tell)),
      m_stall(m_sender, 2s)
{
    for (std::size_t q = 0; q < quantiles.size(); ++q) {
        m_keys.push_back(",\"p" + quantiles.percentage(q) + "\":");
    }
    if (const Duration* const period = std::get_if<Duration>(&every)) {
        m_ticker = std::jthread([this, period = *period](const std::stop_token& stop) { tick(stop, period); });
    }
}

void Publisher::applied(const AppliedBatch& applied)
{
    if (const std::uint64_t* const every = std::get_if<std::uint64_t>(&m_every)) {
        for (std::size_t i = 0; i < applied.steps.size(); ++i) {
            if (applied.steps[i].isUpdate() && ++m_updates % *every == 0) {
                keep(applied, i);
                publish(m_latest);
            }
        }
        return;
    }
    const std::ranges::reverse_view backwards(applied.steps);
    if (const auto last = std::ranges::find_if(backwards, &Step::isUpdate); last != backwards.end()) {
        const std::scoped_lock lock(m_mutex);
        keep(applied, backwards.end() - last - 1);
        if (!std::exchange(m_fresh, true)) {
            m_changed.notify_one();
        }
    }
}

void Publisher::keep(const AppliedBatch& applied, std::size_t step)
{
    const std::span<const float> values = applied.results.quantiles(step);
    m_latest.time = applied.steps[step].time;
    m_latest.station = applied.fleet.names()[applied.batch.updates[step].station];
    m_latest.count = applied.results.counts[step];
    m_latest.values.assign(values.begin(), values.end());
    m_latest.findings.clear();
    for (std::size_t column = 0; const float value : applied.findings.row(step)) {
        fmt::format_to(std::back_inserter(m_latest.findings), R"(,"{}":{})", applied.findings.columns[column++],
                       std::isfinite(value) ? fmt::to_string(value) : "null");
    }
}

void Publisher::publish(const Result& result)
{
    m_message = R"({"time":")";
    appendTime(m_message, result.time);
    const auto out = std::back_inserter(m_message);
    fmt::format_to(out, R"(","station":{},"count":{})", jsonString(result.station), result.count);
    for (std::size_t q = 0; q < m_keys.size(); ++q) {
        m_message += m_keys[q];
        if (result.count > 0) {
            fmt::format_to(out, "{}", result.values[q]);
        } else {
            m_message += "null";
        }
    }
    m_message.append(result.findings).append("}\n");
    m_sender.put(result.station, m_message, [this] { return m_sender.down() || m_stall.lasts(); });
}

/// A result after a silence goes out at once, and the last one goes out at the end.
void Publisher::tick(const std::stop_token& stop, Duration period)
{
    std::unique_lock lock(m_mutex);
    while (m_changed.wait(lock, stop, [this] { return m_fresh; })) {
        const Instant next = deadlineAfter(period);
        const Result result = m_latest;
        m_fresh = false;
        lock.unlock();
        publish(result);
        lock.lock();
        m_changed.wait_until(lock, stop, next, [] { return false; });
    }
}

void Publisher::finish()
{
    m_ticker = {};
    StallDetector stall(m_sender, 3s);
    m_sender.finish([&stall] { return stall.lasts(); });
}

} // namespace tidemark
