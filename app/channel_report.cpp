#include "app/channel_report.h"

#include "app/output_file.h"
#include "engine/core/terminal_text.h"
#include "engine/core/text.h"
#include "engine/core/usage_error.h"
#include "engine/formats/text/csv_cells.h"
#include "engine/sources/inputs.h"
#include "engine/sources/own_options.h"

#include <fmt/format.h>

#include <filesystem>
#include <set>

namespace tidemark {
namespace {

/// The variables as rules know them, or nothing if only the inputs can tell.
std::optional<ColumnNames> namedVariables(const std::vector<SourceSpec>& specs, const EngineSettings& settings)
{
    ColumnNames names;
    for (const SourceSpec& spec : specs) {
        for (const std::string& input : spec.inputs) {
            const ColumnChoice choice = OwnOptions(input, spec.columns).choice;
            const auto isOpen = [](const std::string& name) {
                return isPattern(name) || std::isdigit(static_cast<unsigned char>(name.front())) != 0;
            };
            if (choice.takesAllVariables() || std::ranges::any_of(choice.variables, isOpen) ||
                (choice.variables.empty() && channelColumnsOf(spec).variable)) {
                return std::nullopt;
            }
            names.insert(names.end(), choice.variables.begin(), choice.variables.end());
        }
    }
    names.push_back(settings.valueName);
    std::erase(names, "");
    return names;
}

std::string unknownVariable(const PredictionSettings::Naming& naming, const ColumnNames& variables)
{
    return fmt::format("{} names the variable {}, {}", naming.what, inQuotes(naming.scope.variable),
                       variables.empty() ? "which needs --variables"
                                         : "and the run has only " + listInQuotes(variables));
}

std::vector<ChannelName> wholeFleetsOf(Engine& engine)
{
    std::vector<ChannelName> channels = engine.channels();
    std::erase_if(channels, [](const ChannelName& channel) { return !channel.group.empty(); });
    return channels;
}

std::set<std::string> stationsOf(Engine& engine)
{
    std::set<std::string> stations;
    for (const ChannelName& channel : wholeFleetsOf(engine)) {
        std::ranges::move(engine.stationNames(channel), std::inserter(stations, stations.end()));
    }
    return stations;
}

} // namespace

ChannelColumns channelColumnsOf(const std::vector<SourceSpec>& specs, const EngineSettings& settings)
{
    ChannelColumns all{false, settings.roster && settings.roster->hasGroups()};
    for (const SourceSpec& spec : specs) {
        const ChannelColumns own = channelColumnsOf(spec);
        all = {all.variable || own.variable, all.group || own.group};
    }
    return all;
}

void checkNamings(const std::vector<SourceSpec>& specs, const EngineSettings& settings)
{
    for (const PredictionSettings::Naming& naming : settings.prediction.namings()) {
        const std::optional<ColumnNames> variables = namedVariables(specs, settings);
        const auto fits = [&naming](const std::string& name) { return naming.scope.hasVariable(name); };
        if (!naming.scope.variable.empty() && variables && std::ranges::none_of(*variables, fits)) {
            throw UsageError(unknownVariable(naming, *variables));
        }
        if (naming.scope.namesGroups() && !channelColumnsOf(specs, settings).group) {
            throw UsageError(naming.what + " names a group, which needs --group or a roster with groups");
        }
    }
}

std::vector<std::string> unmetNamings(Engine& engine)
{
    const std::vector<PredictionSettings::Naming> namings = engine.settings().prediction.namings();
    if (namings.empty()) {
        return {};
    }
    std::vector<ChannelName> channels = engine.channels();
    ColumnNames variables;
    for (ChannelName& channel : channels) {
        channel.variable = channel.variable.empty() ? engine.settings().valueName : channel.variable;
        if (channel.group.empty() && !channel.variable.empty()) {
            variables.push_back(channel.variable);
        }
    }
    const std::set<std::string> stations = stationsOf(engine);
    std::vector<std::string> messages;
    for (const PredictionSettings::Naming& naming : namings) {
        const ChannelScope& scope = naming.scope;
        if (std::ranges::none_of(channels, [&](const ChannelName& one) { return scope.hasVariable(one.variable); })) {
            messages.push_back(unknownVariable(naming, variables));
        } else if (std::ranges::none_of(channels, [&](const ChannelName& one) { return scope.has(one); })) {
            messages.push_back(fmt::format("{} names {}, which has had no update", naming.what,
                                           scope.inEachGroup ? "each group" : "the group " + inQuotes(scope.group)));
        } else if (!naming.station.empty() && !stations.contains(naming.station)) {
            messages.push_back(
                fmt::format("{} names the station {}, which has had no update", naming.what, inQuotes(naming.station)));
        }
    }
    return messages;
}

std::vector<std::string> missingStations(Engine& engine)
{
    std::vector<std::string> missing;
    if (const std::shared_ptr<const Roster>& roster = engine.settings().roster) {
        std::ranges::set_difference(std::views::keys(roster->stations), stationsOf(engine),
                                    std::back_inserter(missing));
    }
    return missing;
}

void writeSorted(const std::string& path, Engine& engine, bool withVariables)
{
    std::error_code missing;
    const bool forTerminal = std::filesystem::is_character_file(path, missing);
    const auto cellOf = [forTerminal](const std::string& text) {
        std::string cell;
        if (!text.empty()) {
            appendCsvText(cell, forTerminal ? escapeControls(text) : text);
        }
        return cell;
    };
    writeFile(path, [&](std::ostream& out) {
        out << (withVariables ? "value,station,variable\n" : "value,station\n");
        for (const ChannelName& channel : wholeFleetsOf(engine)) {
            const std::string end = withVariables ? ',' + cellOf(channel.variable) : "";
            std::vector<std::string> cells = engine.stationNames(channel);
            std::ranges::transform(cells, cells.begin(), cellOf);
            for (const Entry& entry : engine.entries(channel)) {
                out << fmt::format("{},{}{}\n", entry.value, cells[entry.station], end);
            }
        }
    });
}

} // namespace tidemark
