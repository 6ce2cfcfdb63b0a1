#pragma once

#include "tests/support/engine/scripted_source.h"

#include <cmath>
#include <mutex>
#include <utility>

namespace tidemark::test {

/// Has a line for each update, with its station and the predictor's outputs that are not empty. Any thread may read it.
class OutputLog final : public BatchObserver {
public:
    void applied(const AppliedBatch& applied) override
    {
        const std::scoped_lock lock(m_mutex);
        const Findings& findings = applied.findings;
        for (std::size_t i = 0; i < applied.steps.size(); ++i) {
            if (!applied.steps[i].isUpdate()) {
                continue;
            }
            std::string& line = m_lines.emplace_back(applied.fleet.names()[applied.steps[i].header.station]);
            for (std::size_t c = findings.columns.size() - findings.predictorColumns; c < findings.columns.size();
                 ++c) {
                const double value = findings.row(i)[c];
                line += std::isnan(value) ? "" : fmt::format(" {}={}", findings.columns[c], value);
            }
        }
    }

    Rows take()
    {
        const std::scoped_lock lock(m_mutex);
        return std::exchange(m_lines, {});
    }

private:
    std::mutex m_mutex;
    Rows m_lines;
};

inline std::size_t countWithOutputs(const Rows& lines)
{
    return std::ranges::count_if(lines, [](const std::string& line) { return line.find('=') != std::string::npos; });
}

/// The lines of the script's updates from this time on.
inline Rows linesFrom(Time time, const Script& script, const Rows& all)
{
    return {all.begin() + (std::ranges::lower_bound(script, time, {}, &Scripted::time) - script.begin()), all.end()};
}

inline void record(const Script& script, const EngineSettings& settings, const std::string& path,
                   const std::vector<BatchObserver*>& observers = {})
{
    Engine engine(settings, observers);
    engine.startRecording(path, true);
    play(engine, script);
    engine.stopSources();
    engine.stopRecording();
    engine.recording(); // The file is complete once this is answered.
}

} // namespace tidemark::test
