#pragma once

#include "engine/sources/source_status.h"

namespace tidemark {

/// What a source's readings are.
struct SourceVariable {
    /// Empty if they are not known, as for a live source that finds its column by itself and has had no data.
    ColumnNames names;
    std::string unit;

    /// "temp (°C)".
    std::string label() const;
};

SourceVariable variableOf(const SourceStatus& source);

enum class VariableMatch { Same, Unknown, Different };

/// Whether it is being watched as it happens, so that opening a file must neither replace it nor play beside it.
bool isWatched(const SourceStatus& source);

/// What would come of adding a source, or of putting it in the place of another.
struct SourceChange {
    /// `old` is null for a source that is added. `others` are those that stay. `recorded` is the variable that the
    /// running recording holds, if it holds any. Throws UsageError.
    SourceChange(const SourceSpec& spec, const SourceStatus* old, const std::vector<SourceStatus>& others,
                 const std::optional<SourceVariable>& recorded);

    SourceVariable variable;
    /// How the variable compares with the one that the old source has given updates of.
    VariableMatch withOld = VariableMatch::Same;
    /// How it compares with the recording's. Sources that are combined on purpose count as the same.
    VariableMatch withRecording = VariableMatch::Same;
    /// It would put live and played data into one fleet.
    bool mixesLiveAndPlayed = false;
    /// A different variable that another source reads.
    std::optional<SourceVariable> pooledWith;
    /// Whether there are other sources, and each of them has the variable's columns.
    bool othersCanFollow = false;
};

} // namespace tidemark
