#include "engine/history/live_silence.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tidemark {
namespace {

constexpr std::size_t paceMarks = 3;

/// A source that has failed counts too, since its stations have not stopped on purpose.
bool shouldBeSending(const SourceStatus& source)
{
    return hasLiveData(source) && !source.paused && source.state != SourceStatus::State::Finished;
}

} // namespace

void LiveSilence::add(std::span<const Step> steps, std::optional<Time> dataClock, Instant answered)
{
    const bool clockMoved = std::exchange(m_dataClock, dataClock) != dataClock;
    if (!clockMoved && std::ranges::none_of(steps, [](const Step& step) { return step.marks.live; })) {
        return;
    }
    m_measuredAt = answered;
    m_length = {};
    m_silence = {};
    if (m_dataClock && (m_marks.empty() || answered - m_marks.back().at >= std::chrono::seconds(1))) {
        m_marks.push_back({answered, *m_dataClock});
        if (m_marks.size() > paceMarks) {
            m_marks.pop_front();
        }
    }
}

/// The data time that has passed for each unit of real time. It is the least of the last stretches, so that a burst
/// does not count.
double LiveSilence::pace() const
{
    double least = m_marks.size() < paceMarks ? 1 : HUGE_VAL;
    for (std::size_t i = 1; i < m_marks.size(); ++i) {
        least = std::min(least, toSeconds(elapsed(m_marks[i - 1].clock, m_marks[i].clock)) /
                                    toSeconds(m_marks[i].at - m_marks[i - 1].at));
    }
    return least;
}

void LiveSilence::measure(std::span<const SourceStatus> sources, const Clock& clock)
{
    const Instant now = clock.now();
    const Duration passed = now - std::exchange(m_measuredAt, now);
    if (!m_dataClock || std::ranges::none_of(sources, hasLiveData)) {
        m_length = {};
    } else if (std::ranges::any_of(sources, shouldBeSending)) {
        m_length += passed;
    }
    const Duration real = std::chrono::floor<std::chrono::seconds>(m_length);
    if (real == Duration::zero()) {
        m_silence = {};
    } else if (real != m_silence.realTime) {
        // Old data that was sent faster than real time would have gone on at that pace, but not beyond the present.
        const std::chrono::duration<double> atPace(
            std::min(toSeconds(real) * pace(), toSeconds(elapsed(*m_dataClock, clock.utcNow()))));
        m_silence = {real, atPace > real ? Duration(std::chrono::round<std::chrono::seconds>(atPace)) : real};
    }
}

} // namespace tidemark
