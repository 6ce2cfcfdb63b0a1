#include "engine/outputs/publisher.h"
#include "engine/formats/wire/alert_json.h"

#include <fmt/format.h>

#include <cmath>
#include <ranges>
#include <utility>

namespace tidemark {

using namespace std::chrono_literals;

Publisher::Publisher(const Url& url, PublishEvery every, const Quantiles& quantiles, MessageSender::OnNote onNote,
                     const Clock& clock)
    : m_every(every), m_clock(clock),
      m_sender(url.title(), createDestination(url, {.results = true}),
               {.firstMessageTimeout = std::nullopt, .retriesRefusals = true}, std::move(onNote), clock),
      m_stall(m_sender, 2s, clock), m_latest([](const LatestResults& /*pending*/) { return false; }, clock)
{
    for (std::size_t q = 0; q < quantiles.size(); ++q) {
        m_keys.push_back(",\"p" + quantiles.percentage(q) + "\":");
    }
    if (const Duration* const period = std::get_if<Duration>(&every)) {
        m_periodicThread =
            std::jthread([this, period = *period](const std::stop_token& stop) { publishPeriodically(stop, period); });
    }
}

void Publisher::applied(const AppliedBatch& applied)
{
    if (const std::uint64_t* const every = std::get_if<std::uint64_t>(&m_every)) {
        for (std::size_t i = 0; i < applied.steps.size(); ++i) {
            const ChannelId channel = applied.channelOf(i);
            m_updatesByChannel.resize(std::max<std::size_t>(m_updatesByChannel.size(), channel + 1));
            if (applied.steps[i].isUpdate() && ++m_updatesByChannel[channel] % *every == 0) {
                copyResult(applied, i, m_result);
                publish(m_result);
            }
        }
        return;
    }
    m_lastSteps.clear();
    for (std::size_t i = applied.steps.size(); i-- > 0 && (m_lastSteps.empty() || !applied.places.empty());) {
        if (applied.steps[i].isUpdate()) {
            m_lastSteps.try_emplace(applied.channelOf(i), i);
        }
    }
    if (!m_lastSteps.empty()) {
        m_latest.push([&](LatestResults& pending) {
            for (const auto& [channel, step] : m_lastSteps) {
                copyResult(applied, step, pending[channel]);
            }
        });
    }
}

void Publisher::copyResult(const AppliedBatch& applied, std::size_t step, Result& result)
{
    result.time = applied.steps[step].time;
    result.station = applied.stationOf(step);
    result.channel = applied.channelNameOf(step);
    result.location = applied.steps[step].place();
    result.count = applied.results.counts[step];
    result.values.assign(applied.results.quantiles(step));
    result.findings.clear();
    for (std::size_t column = 0; const double value : applied.findings.row(step)) {
        fmt::format_to(std::back_inserter(result.findings), R"(,"{}":{})", applied.findings.columns[column++],
                       std::isfinite(value) ? fmt::to_string(value) : "null");
    }
}

void Publisher::publish(const Result& result)
{
    m_message = R"({"time":")";
    appendTime(m_message, result.time);
    const auto out = std::back_inserter(m_message);
    const auto& [variable, group] = result.channel;
    fmt::format_to(out, R"(","station":{}{}"count":{})", jsonString(result.station),
                   ',' + channelMembers(variable, group), result.count);
    for (std::size_t q = 0; q < m_keys.size(); ++q) {
        m_message += m_keys[q];
        if (result.count > 0) {
            result.values.view().visit([&](auto values) { fmt::format_to(out, "{}", values[q]); });
        } else {
            m_message += "null";
        }
    }
    m_message += result.findings;
    if (result.location) {
        fmt::format_to(out, R"(,"lat":{},"lon":{})", result.location->latitude, result.location->longitude);
    }
    m_message += "}\n";
    const SeriesName series{result.station, variable,
                            group.empty() ? std::nullopt : std::optional<std::string_view>(group)};
    m_sender.put(series.packed(), m_message, [this] { return m_sender.down() || m_stall.stalled(); });
}

/// A result that follows a silence goes out at once. After a stop, the last result still goes out.
void Publisher::publishPeriodically(const std::stop_token& stop, Duration period)
{
    WakeSignal stopped;
    const std::stop_callback onStop(stop, [&] {
        m_latest.close();
        stopped.notify();
    });
    for (LatestResults latest; m_latest.take(latest);) {
        const Instant next = m_clock.now() + period;
        for (const auto& [channel, result] : latest) {
            publish(result);
        }
        while (!stop.stop_requested() && m_clock.now() < next) {
            m_clock.waitUntil(stopped, next);
        }
    }
}

void Publisher::finish()
{
    m_periodicThread = {};
    StallDetector stall(m_sender, 3s, m_clock);
    m_sender.finish([&stall] { return stall.stalled(); });
}

} // namespace tidemark
