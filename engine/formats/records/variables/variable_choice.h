#pragma once

#include "engine/formats/row.h"

namespace tidemark {

/// The name of a variable that its input does not name.
inline constexpr std::string_view unnamedVariable = "value";

/// Whether the name says nothing of what the readings are.
inline bool isUnnamedVariable(std::string_view name)
{
    return name.empty() || name == unnamedVariable || name == "values";
}

/// Applies --variables where each update comes with its variable's name, as in frames, topics and long records.
class VariableChoice {
public:
    explicit VariableChoice(const ColumnChoice& choice) : m_wanted(choice.variables), m_all(choice.takesAllVariables())
    {
    }

    /// What rows call the variable that the input calls `found`, or nothing if it is not chosen. The result points into
    /// `found` or into this object.
    std::optional<std::string_view> nameOf(std::string_view found) const;
    /// The name for readings that come without one. Throws BadRow if they are not chosen.
    std::string_view nameOfUnnamed() const;
    /// The names that the user gave, without patterns.
    ColumnNames named() const;
    /// The place in --variables of what chooses this name.
    std::size_t rankOf(std::string_view name) const;
    /// The items of --variables that fit none of these names of rows' variables.
    ColumnNames lacking(const ColumnNames& met) const;

private:
    ColumnNames m_wanted;
    bool m_all;
};

/// Whether the user's name means this one: exactly or, if it has several letters, in any case and without a unit.
bool meansVariable(std::string_view wanted, std::string_view found);
/// Whether the user's pattern, such as "temp*", fits the name.
bool fitsPattern(const std::string& pattern, std::string_view name);
/// Why this variable, which is one more than the limit, is refused.
std::string whyTooManyVariables(std::string_view name);
/// For the end of a file or a pipe. Throws ColumnError if it lacks a variable that no other input can have instead.
void refuseLackingVariables(const Layout& layout, Medium medium);

} // namespace tidemark
