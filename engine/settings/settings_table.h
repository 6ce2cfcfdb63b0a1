#pragma once

#include "engine/formats/reading_options.h"
#include "engine/settings/setting_values.h"

#include <functional>

namespace tidemark {

/// Commands, workspaces and dialogs each take whole sections of the table. Those up to Playback describe one source.
enum class SettingSection {
    Reading,
    RawBinary,
    Input,
    Playback,
    Engine,
    Forecast,
    StationForecast,
    Predictor,
    Checks,
    Rules
};

/// How a value is written on the command line, in a workspace and in a dialog.
enum class SettingType {
    /// Off unless it is given. Its texts are "true" and "false".
    Switch,
    /// A switch that has no text until it is given, because its default depends on the command.
    OptionalSwitch,
    Text,
    /// One text with commas between its items. A workspace may also give the items as a list.
    CommaList,
    /// Each use adds to the earlier ones. A workspace has a list, and a dialog one line for each.
    Repeated,
    /// Names of columns. A workspace has a list, since a name may contain commas.
    Columns
};

/// Converts between a setting's text and its place in SettingValues.
struct SettingAccess {
    /// Reads one text, as the command line gives it. Throws std::invalid_argument.
    std::function<void(SettingValues&, std::string_view)> parse;
    /// Returns one text for each item of a Repeated or Columns setting, and otherwise at most one.
    std::function<std::vector<std::string>(const SettingValues&)> print;
};

/// One entry of the table that the command line, workspaces and dialogs are made from.
struct Setting {
    /// The option without its dashes, and the key in a workspace.
    std::string_view name;
    SettingSection section = SettingSection::Engine;
    /// What --help shows after the option, such as "TIME". Empty for a switch.
    std::string_view valueName = {};
    SettingType type = valueName.empty() ? SettingType::Switch : SettingType::Text;
    std::string_view help;
    /// The default in words, which --help adds in brackets.
    std::string_view byDefault = {};
    /// If this one is on the command line, the setting that must be there too, or in the workspace.
    std::string_view needs = {};
    /// Whether a saved workspace has the key even if the value is the default.
    bool alwaysSaved = false;
    DialogField field = {};
    SettingAccess access;

    bool isSwitch() const { return type == SettingType::Switch || type == SettingType::OptionalSwitch; }
    bool isOfSource() const { return section <= SettingSection::Playback; }
    bool hasDefault(const SettingValues& values) const;
    /// The inverse of `access.print`. A Repeated setting keeps the items it had. Throws std::invalid_argument.
    void restore(SettingValues& values, const std::vector<std::string>& texts) const;
};

/// Every setting, sorted by section, and within a section as --help lists them.
std::span<const Setting> settingsTable();
std::span<const Setting> settingsIn(SettingSection section);
/// Throws std::out_of_range.
const Setting& settingNamed(std::string_view name);

} // namespace tidemark
