#include "app/channel_report.h"

#include "app/output_file.h"
#include "engine/core/terminal_text.h"
#include "engine/core/text.h"
#include "engine/core/usage_error.h"
#include "engine/formats/text/csv_cells.h"
#include "engine/formats/variables.h"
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
            if (choice.takesAllVariables() || std::ranges::any_of(choice.variables, picksColumns) ||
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

/// A file is refused if it lacks a variable. A live source may yet bring it, so there it shows only at the end.
std::vector<std::string> variablesThatNeverCame(Engine& engine)
{
    ColumnNames named;
    ColumnNames met;
    for (const SourceStatus& source : engine.sources()) {
        const Layout& layout = source.info.layout;
        const ColumnChoice& choice = source.spec.columns;
        met.insert(met.end(), layout.values.begin(), layout.values.end());
        if (source.live && source.applied > 0 && !choice.takesAllVariables()) {
            std::ranges::remove_copy_if(choice.variables, std::back_inserter(named), picksColumns);
        }
    }
    std::ranges::transform(wholeFleetsOf(engine), std::back_inserter(met), &ChannelName::variable);
    std::vector<std::string> messages;
    for (const std::string& name : std::set(named.begin(), named.end())) {
        if (std::ranges::count(met, name) == 0) {
            messages.push_back(fmt::format("--variables names {}, which no input has brought", inQuotes(name)));
        }
    }
    return messages;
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
    std::vector<std::string> messages = variablesThatNeverCame(engine);
    if (namings.empty()) {
        return messages;
    }
    std::vector<ChannelName> channels = engine.channels();
    ColumnNames variables;
    for (ChannelName& channel : channels) {
        channel.variable = channel.variable.empty() ? engine.settings().valueName : channel.variable;
        if (channel.group.empty() && !channel.variable.empty()) {
            variables.push_back(channel.variable);
        }
    }
    const std::vector<std::string> unheard = engine.unheardStations();
    for (const PredictionSettings::Naming& naming : namings) {
        const ChannelScope& scope = naming.scope;
        if (std::ranges::none_of(channels, [&](const ChannelName& one) { return scope.hasVariable(one.variable); })) {
            messages.push_back(unknownVariable(naming, variables));
        } else if (std::ranges::none_of(channels, [&](const ChannelName& one) { return scope.has(one); })) {
            messages.push_back(fmt::format("{} names {}, which has had no update", naming.what,
                                           scope.inEachGroup ? "each group" : "the group " + inQuotes(scope.group)));
        } else if (std::ranges::binary_search(unheard, naming.station)) {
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
        std::ranges::set_intersection(std::views::keys(roster->stations), engine.unheardStations(),
                                      std::back_inserter(missing));
    }
    return missing;
}

std::string noteOfUnusedGroups(Engine& engine)
{
    for (const SourceStatus& source : engine.sources()) {
        if (const std::string& column = source.spec.columns.group;
            !column.empty() && source.applied > 0 &&
            std::ranges::all_of(engine.channels(), [](const ChannelName& one) { return one.group.empty(); })) {
            return fmt::format("--group names {}, but no update had a group there\n", inQuotes(column));
        }
    }
    return "";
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
