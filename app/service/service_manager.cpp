#include "app/service/service_manager.h"

#include "engine/core/terminal_text.h"

#include <fmt/format.h>
#include <systemd/sd-daemon.h>

namespace tidemark {

ServiceManager::ServiceManager()
{
    if (std::uint64_t microseconds = 0; sd_watchdog_enabled(0, &microseconds) > 0) {
        m_watchdog = std::chrono::microseconds(microseconds);
    }
}

void ServiceManager::ready(const std::string& status) const
{
    // restarting() has given the watchdog more time.
    const std::string watchdog = m_watchdog.count() > 0 ? fmt::format("\nWATCHDOG_USEC={}", m_watchdog.count()) : "";
    sd_notify(0, fmt::format("READY=1\nSTATUS={}{}", escapeControls(status), watchdog).c_str());
}

void ServiceManager::reloading() const
{
    const auto now = std::chrono::floor<std::chrono::microseconds>(WallClock::now().time_since_epoch());
    sd_notify(0, fmt::format("RELOADING=1\nMONOTONIC_USEC={}", now.count()).c_str());
}

void ServiceManager::restarting() const
{
    constexpr std::chrono::microseconds timeToLoad = std::chrono::minutes(10);
    if (m_watchdog.count() > 0) {
        sd_notify(0, fmt::format("WATCHDOG_USEC={}", std::max(m_watchdog, timeToLoad).count()).c_str());
    }
    sd_notify(0, "STATUS=going back to the GPU");
}

void ServiceManager::stopping() const
{
    sd_notify(0, "STOPPING=1");
}

void ServiceManager::stillAlive()
{
    if (const Instant now = WallClock::now(); m_watchdog.count() > 0 && now >= m_nextSign) {
        m_nextSign = now + m_watchdog / 4;
        sd_notify(0, "WATCHDOG=1");
    }
}

} // namespace tidemark
