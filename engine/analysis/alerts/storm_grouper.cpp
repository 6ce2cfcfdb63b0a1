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

void StormGrouper::add(Alert alert, Time now, Duration window, std::vector<Alert>& out)
{
    advance(now, out);
    auto open = std::ranges::find(m_windows, alert.cause, [](const Window& w) { return w.group.cause; });
    if (open == m_windows.end()) {
        const Time closes = laterBy(now, window);
        open = m_windows.insert(open, {closes, 0, {alert.cause, alert.byRule, {}, {}, alert.limits, alert.live}});
        m_nextClosing = std::min(m_nextClosing, closes);
    }
    if (open->alone < aloneInAWindow) {
        ++open->alone;
        out.push_back(std::move(alert));
        return;
    }
    Alert& group = open->group;
    if (group.cases.empty()) {
        group.message = std::move(alert.message);
    }
    group.cases.push_back(std::move(alert.cases.front()));
    if (group.cases.size() >= largestGroup) {
        release(group, out);
    }
}

void StormGrouper::close(Time now, std::vector<Alert>& out)
{
    m_nextClosing = Time::max();
    for (Window& window : m_windows) {
        if (window.closes <= now) {
            release(window.group, out);
        } else {
            m_nextClosing = std::min(m_nextClosing, window.closes);
        }
    }
    std::erase_if(m_windows, [now](const Window& window) { return window.closes <= now; });
}

} // namespace tidemark
