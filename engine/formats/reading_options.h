#pragma once

#include "engine/formats/columns.h"

namespace tidemark {

/// How a dialog shows a setting.
struct DialogField {
    /// An & marks the shortcut key. Empty if no dialog shows the setting.
    const char* label = "";
    /// The text of an empty field, or the question of a dialog that asks for this setting alone.
    const char* hint = "";
    /// Replaces the setting's help as the tool tip.
    const char* toolTip = "";
    /// Returns the values of the field's drop-down list.
    std::vector<std::string> (*offers)() = nullptr;
    /// The line of the source dialog that holds a reading option, from 1. Several options can share a line. It is 0 for
    /// the options that name columns, which come first.
    int line = 0;
};

/// One of the options that say how an input is read. They are part of the settings table (engine/settings), and an
/// input can also carry them itself, as in "FILE?value=temp&wide".
struct ReadingOption {
    /// The option without its dashes.
    std::string_view name;
    /// Empty for a switch, which any text turns on.
    std::string_view valueName = {};
    std::string_view help;
    /// Whether each use adds to the earlier ones.
    bool repeats = false;
    /// Whether it applies to files of raw numbers.
    bool binary = false;
    /// The list that it sets, if it names several columns.
    ColumnNames ColumnChoice::* columns = nullptr;
    DialogField field = {};
    /// Throws std::invalid_argument.
    void (*set)(ColumnChoice& choice, std::string_view text);
    /// Returns the texts that `set` needs to give the present value, or none if that is the default.
    std::vector<std::string> (*get)(const ColumnChoice& choice);
};

std::span<const ReadingOption> readingOptions();
/// Returns null if no option has this name.
const ReadingOption* findReadingOption(std::string_view name);

/// An option's name, and one text for it.
using ReadingSetting = std::pair<std::string, std::string>;

/// Lists the options that differ from their defaults.
std::vector<ReadingSetting> settingsOf(const ColumnChoice& choice);
/// The settings replace what `base` has for the same options. Throws UsageError.
ColumnChoice withSettings(const ColumnChoice& base, const std::vector<ReadingSetting>& settings);

} // namespace tidemark
