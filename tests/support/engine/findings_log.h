#pragma once

#include "engine/fleet/applied_batch.h"

#include <fmt/format.h>

#include <mutex>
#include <utility>

namespace tidemark::test {

/// Collects an engine's findings and alerts. Any thread may read them.
class FindingsLog final : public BatchObserver {
public:
    struct Row {
        Time time;
        std::vector<double> quantiles;
        std::vector<double> findings;
    };

    void applied(const AppliedBatch& applied) override
    {
        const std::scoped_lock lock(m_mutex);
        for (std::size_t i = 0; i < applied.steps.size(); ++i) {
            const std::span<const double> row = applied.findings.row(i);
            if (applied.steps[i].isUpdate()) {
                m_rows.push_back(
                    {applied.steps[i].time, applied.results.quantiles(i).values(), {row.begin(), row.end()}});
            }
        }
        for (const auto& [step, alert] : applied.findings.alerts) {
            m_alerts.push_back(alert);
        }
    }

    void alerted(const Alert& alert) override
    {
        const std::scoped_lock lock(m_mutex);
        m_alerts.push_back(alert);
    }

    std::vector<Row> takeRows()
    {
        const std::scoped_lock lock(m_mutex);
        return std::exchange(m_rows, {});
    }

    /// The rows as text, in which NaN equals NaN and no two other floats are alike.
    std::vector<std::string> takeLines()
    {
        std::vector<std::string> lines;
        for (const Row& row : takeRows()) {
            lines.push_back(fmt::format("{} {}", fmt::join(row.quantiles, ","), fmt::join(row.findings, ",")));
        }
        return lines;
    }

    std::vector<Alert> alerts() const
    {
        const std::scoped_lock lock(m_mutex);
        return m_alerts;
    }

    /// The stations, or for rules the causes, of the alerts so far that have this cause. All of them without one.
    std::vector<std::string> stationsAlerted(std::string_view cause = {}) const
    {
        std::vector<std::string> names;
        for (const Alert& alert : alerts()) {
            for (const Alert::Case& one :
                 cause.empty() || alert.cause == cause ? alert.cases : decltype(alert.cases)()) {
                names.push_back(one.station.empty() ? alert.cause : one.station);
            }
        }
        return names;
    }

private:
    mutable std::mutex m_mutex;
    std::vector<Row> m_rows;
    std::vector<Alert> m_alerts;
};

} // namespace tidemark::test
