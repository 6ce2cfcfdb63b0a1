#pragma once

#include "engine/core/message_limiter.h"
#include "engine/fleet/applied_batch.h"
#include "engine/outputs/files/line_writer.h"

namespace tidemark {

/// Hands each alert to a function, on one of the engine's threads.
class AlertListener : public BatchObserver {
public:
    explicit AlertListener(std::function<void(const Alert&)> onAlert) : m_onAlert(std::move(onAlert)) {}

    void applied(const AppliedBatch& applied) override;
    void alerted(const Alert& alert) override { m_onAlert(alert); }

private:
    std::function<void(const Alert&)> m_onAlert;
};

/// Appends each alert to a log as a JSON line. The engine waits only while the backlog is full and the reader reads.
class AlertOutput final : public AlertListener {
public:
    /// About 80,000 alerts.
    static constexpr std::size_t usualBacklogBytes = std::size_t{16} << 20;

    /// `tell` hears when writing fails, when alerts start to be lost and when the log has caught up, on any thread.
    /// Throws std::system_error.
    AlertOutput(const std::string& path, GivesUp givesUp, MessageLimiter::Tell tell,
                std::size_t mostBacklogBytes = usualBacklogBytes, const Clock& clock = systemClock());

    /// Writes what is left. Call it when the engine has stopped.
    void finish() { m_writer.finish(m_givesUp); }

    // Valid after finish().

    /// The lines that are not in the log.
    std::uint64_t unwritten() const { return m_writer.unwritten(); }
    /// Empty unless an alert was lost or a write has failed.
    std::string problem() const;

private:
    void add(const Alert& alert);
    void tellOfTrouble(std::error_code trouble);
    void tell(const std::string& message);

    const std::string m_path;
    const GivesUp m_givesUp;
    bool m_isLosing = false;
    std::mutex m_messagesMutex;
    MessageLimiter m_messages;
    LineWriter m_writer;
};

} // namespace tidemark
