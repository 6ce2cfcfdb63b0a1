#pragma once

#include "engine/formats/records/variables/variable_choice.h"
#include "engine/formats/row.h"
#include "engine/formats/wire/frame.h"
#include "engine/formats/wire/variable_statement.h"

#include <map>

namespace tidemark {

/// Applies --variables, --value and --group to the labels of frames.
class FrameVariables {
public:
    FrameVariables(const ColumnChoice& choice, Medium medium);

    /// Whether a frame without labels needs no call of label().
    bool passesPlainFrames() const { return m_passesPlainFrames; }
    /// False if the frame's variable is not chosen. The row then points into the labels and this object. Throws BadRow,
    /// or InputError for a file that has too many variables.
    bool label(Row& row, const UpdateLabels& labels);
    /// Notes at the end of a file or a pipe which variables it lacks. See refuseLackingVariables().
    void finish();

    const Layout& layout() const { return m_layout; }

private:
    /// A variable as frames name it.
    struct Known {
        /// As rows name it. Empty without --variables, and where a message's topic is to name it.
        std::string name;
        std::string spelledUnit = {};
        Unit unit = {};
    };

    Known* meet(std::string_view variable);
    void refuseSecond(std::string_view variable) const;
    void takeUnit(Known& known, std::string_view spelled);

    Medium m_medium;
    bool m_several;
    bool m_grouped;
    ColumnNames m_values;
    /// It has the --value, if there is no --variables.
    VariableChoice m_choice;
    Layout m_layout;
    VariableStatement m_statement;
    std::map<std::string, Known, std::less<>> m_known;
    bool m_passesPlainFrames = false;
};

} // namespace tidemark
