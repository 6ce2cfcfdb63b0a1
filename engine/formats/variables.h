#pragma once

// What the readers of all formats share for --variables.

#include "engine/core/input_error.h"
#include "engine/formats/row.h"

namespace tidemark {

/// An input that has several variables, of which none was chosen. It can be read with --variables all.
class SeveralVariables : public ColumnError {
public:
    using ColumnError::ColumnError;
};

/// Refuses the variable that is one over the limit. It throws InputError for a file, and otherwise BadRow.
[[noreturn]] void refuseExtraVariable(std::string_view variable, Medium medium);

/// Returns `no variable "a", "b"; it has x, y`.
std::string whyNoVariable(const ColumnNames& wanted, const ColumnNames& present);

/// For an input without columns, which is `what`: returns the name of its one variable, and puts that in the layout. It
/// is empty without --variables. Throws ColumnError if that leaves it out, or if there is a --group.
std::string nameOnlyVariable(const ColumnChoice& choice, std::string_view what, Layout& layout);

/// Whether the text stands for columns whose own names the variables get: it is a number, a range or a pattern.
bool picksColumns(std::string_view wanted);

/// Whether a column of this name holds quality flags.
bool namesFlags(std::string_view name);

} // namespace tidemark
