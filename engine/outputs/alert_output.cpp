#include "engine/outputs/alert_output.h"
#include "engine/formats/wire/alert_json.h"

#include <iostream>
#include <system_error>

namespace tidemark {

AlertOutput::AlertOutput(std::string path) : m_path(std::move(path)), m_out(m_path == "-" ? std::cout : m_file)
{
    if (m_path != "-") {
        m_file.open(m_path, std::ios::binary);
    }
    if (!m_out) {
        throw std::system_error(errno, std::generic_category(), "cannot write " + m_path);
    }
}

void AlertOutput::applied(const AppliedBatch& applied)
{
    for (const auto& [step, alert] : applied.findings.alerts) {
        m_out << toJson(alert) << '\n';
    }
    if (!applied.findings.alerts.empty()) {
        flush();
    }
}

void AlertOutput::alerted(const Alert& alert)
{
    m_out << toJson(alert) << '\n';
    flush();
}

void AlertOutput::flush()
{
    if (!m_out.flush() && m_error.empty()) {
        m_error = "not all alerts were written to " + m_path + ": " + std::generic_category().message(errno);
    }
}

void AlertListener::applied(const AppliedBatch& applied)
{
    for (const auto& [step, alert] : applied.findings.alerts) {
        m_onAlert(alert);
    }
}

} // namespace tidemark
