#include "engine/analysis/alerts/storm_grouper.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

void release(Alert& group, std::vector<Alert>& out)
{
    if (group.cases.size() > 1) {
        group.message = fmt::format("{} more {} alerts, beginning with: {}", group.cases.size(),
                                    group.byRule ? "such" : group.cause, group.message);
    }
    if (!group.cases.empty()) {
        out.push_back(group);
    }
    group.cases.clear();
}

} // namespace

void StormGrouper::add(Alert alert, Time now, Duration length, std::vector<Alert>& out)
{
    advance(now, out);
    auto current = std::ranges::find(m_periods, alert.cause, [](const Period& period) { return period.group.cause; });
    if (current == m_periods.end()) {
        const Time ends = laterBy(now, length);
        current = m_periods.insert(current, {ends, 0, {alert.cause, alert.byRule, {}, {}, alert.limits, alert.live}});
        m_nextEnd = std::min(m_nextEnd, ends);
    }
    if (current->ungrouped < ungroupedPerPeriod) {
        ++current->ungrouped;
        out.push_back(std::move(alert));
        return;
    }
    Alert& group = current->group;
    if (group.cases.empty()) {
        group.message = std::move(alert.message);
    }
    group.cases.push_back(std::move(alert.cases.front()));
    if (group.cases.size() >= largestGroup) {
        release(group, out);
    }
}

void StormGrouper::releaseHeld(std::vector<Alert>& out)
{
    for (Period& period : m_periods) {
        release(period.group, out);
    }
}

bool StormGrouper::dropHeld(const Alert& alert)
{
    const auto same = std::ranges::find_if(m_periods, [&](const Period& period) {
        return period.group.cause == alert.cause && period.group.cases == alert.cases;
    });
    if (same != m_periods.end()) {
        same->group.cases.clear();
    }
    return same != m_periods.end();
}

void StormGrouper::endPeriods(Time now, std::vector<Alert>& out)
{
    m_nextEnd = Time::max();
    for (Period& period : m_periods) {
        if (period.ends <= now) {
            release(period.group, out);
        } else {
            m_nextEnd = std::min(m_nextEnd, period.ends);
        }
    }
    std::erase_if(m_periods, [now](const Period& period) { return period.ends <= now; });
}

} // namespace tidemark
