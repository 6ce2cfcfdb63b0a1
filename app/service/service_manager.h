#pragma once

#include "engine/core/clock.h"

#include <string>

namespace tidemark {

/// Tells systemd how the service is doing. It does nothing if systemd has not started the process.
class ServiceManager {
public:
    ServiceManager();

    /// `status` is the line that systemctl shows.
    void ready(const std::string& status) const;
    void reloading() const;
    /// The program is about to replace itself, and will be ready again once it has loaded the store.
    void restarting() const;
    void stopping() const;
    /// Call it whenever the engine has answered.
    void stillAlive();

private:
    /// Zero without a watchdog.
    std::chrono::microseconds m_watchdog{};
    Instant m_nextSign;
};

} // namespace tidemark
