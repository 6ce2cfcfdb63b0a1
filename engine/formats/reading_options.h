#pragma once

#include "engine/formats/columns.h"

namespace tidemark {

/// One of the options that say how an input is read. The command line, an input's own settings, the window's forms and
/// what the window remembers are all made from these.
struct ReadingOption {
    /// Without dashes in front.
    std::string_view name;
    /// Empty for a switch, which is set with any text.
    std::string_view valueName;
    std::string_view help;
    /// Throws std::invalid_argument.
    void (*set)(ColumnChoice& choice, std::string_view text);
    /// The texts that would set it as it is; none if it has its default.
    std::vector<std::string> (*get)(const ColumnChoice& choice);
    /// Whether it adds to what has been given before.
    bool repeats = false;
    /// Whether it is about files of bare numbers.
    bool binary = false;
};

std::span<const ReadingOption> readingOptions();
/// Null if there is none.
const ReadingOption* findReadingOption(std::string_view name);

/// A name and a value.
using ReadingSetting = std::pair<std::string, std::string>;

std::vector<ReadingSetting> settingsOf(const ColumnChoice& choice);
/// The settings replace what `base` has for the same options. Throws UsageError.
ColumnChoice withSettings(const ColumnChoice& base, const std::vector<ReadingSetting>& settings);

} // namespace tidemark
