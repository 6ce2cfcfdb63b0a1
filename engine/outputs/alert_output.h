#pragma once

#include "engine/fleet/applied_batch.h"

#include <fstream>
#include <functional>

namespace tidemark {

/// Writes each alert as a JSON line, as soon as its batch is done.
class AlertOutput final : public BatchObserver {
public:
    /// "-" is standard output. Throws std::runtime_error.
    explicit AlertOutput(std::string path);

    void applied(const AppliedBatch& applied) override;
    void alerted(const Alert& alert) override;

    /// The first failure to write, or empty. Call it only after the engine has stopped.
    const std::string& error() const { return m_error; }

private:
    void flush();

    std::string m_path;
    std::ofstream m_file;
    std::ostream& m_out;
    std::string m_error;
};

/// Hands each alert to a function, on the engine thread.
class AlertListener final : public BatchObserver {
public:
    explicit AlertListener(std::function<void(const Alert&)> onAlert) : m_onAlert(std::move(onAlert)) {}

    void applied(const AppliedBatch& applied) override;
    void alerted(const Alert& alert) override { m_onAlert(alert); }

private:
    std::function<void(const Alert&)> m_onAlert;
};

} // namespace tidemark
