#pragma once

#include "tests/support/engine/scripted_source.h"
#include "tests/support/scratch_folder.h"

#include <QString>

namespace tidemark::test {

/// Updates and settings, with the results that they must give whatever happens to the GPU.
class Scenario {
public:
    /// `window` is the length of --window, or 0.
    Scenario(std::string name, Script script, EngineSettings settings, std::size_t window = 0);

    struct Outcome {
        /// Empty if every row, the predictor's outputs, the final index and the recording were right.
        QString mistake;
        BackendStatus backend;
    };

    const std::string& name() const { return m_name; }
    EngineSettings& settings() { return m_settings; }

    /// The first update is a batch by itself, and all others are waiting by the time it is done. `begun` is called
    /// then, on the engine thread. With a path it also records, and replays that on the CPU.
    Outcome play(const std::function<void()>& begun = {}, const std::string& recording = {}) const;

private:
    std::string m_name;
    Script m_script;
    EngineSettings m_settings;
    std::size_t m_window;
    Rows m_rows;
    /// Those of countingMedian(), if the settings have a predictor.
    Rows m_outputs;
    std::vector<Entry> m_entries;
};

/// Between them they take every path of the CUDA backend. Those with a predictor are left out if none can be
/// compiled. Its files go into the folder.
std::vector<Scenario> everyPath(const ScratchFolder& folder);

} // namespace tidemark::test
