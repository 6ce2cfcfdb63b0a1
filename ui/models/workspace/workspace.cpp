#include "ui/models/workspace/workspace.h"

#include "engine/core/text.h"
#include "engine/formats/reading_options.h"
#include "engine/formats/roster/roster_file.h"
#include "engine/sources/inputs.h"
#include "engine/sources/own_options.h"

#include <QUrl>

namespace tidemark {
namespace {

/// Moves the shared reading options into the input's own, as in "FILE?value=temp".
std::string withOwnOptions(const std::string& input, const ColumnChoice& shared)
{
    if (isSimulator(input)) {
        return input;
    }
    const OwnOptions own(input, shared);
    std::string text = own.input;
    for (char mark = '?'; const auto& [name, value] : settingsOf(own.choice)) {
        text += std::exchange(mark, '&') + name + (value.empty() ? "" : "=");
        text += QUrl::toPercentEncoding(QString::fromStdString(value), ",").toStdString();
    }
    return text;
}

} // namespace

EngineSettings settingsOf(const Workspace& workspace, bool forWindow, bool alerting)
{
    EngineSettings settings = workspace.engine;
    std::optional<Quantiles> quantiles = workspace.quantiles;
    for (const SourceSpec& source : workspace.sources) {
        quantiles = quantiles ? quantiles : recordedQuantiles(source);
    }
    settings.quantiles = quantiles.value_or(settings.quantiles);
    PredictionSettings& prediction = settings.prediction;
    prediction.forecast = workspace.forecast.value_or(forWindow && medianAmong(withMedian(settings.quantiles)));
    prediction.stationForecast = workspace.stationForecast.value_or(forWindow && !settings.memoryBytes);
    prediction.checks =
        workspace.checks.value_or(forWindow || alerting || prediction.flags || !prediction.limits.empty());
    const bool mayNeedOutputs = workspace.sources.size() == 1 && !prediction.rules.empty();
    settings.recordedOutputs = mayNeedOutputs ? recordedOutputs(workspace.sources.front()) : std::vector<std::string>();
    try {
        prediction.validate(settings.quantiles, settings.recordedOutputs);
    } catch (const std::invalid_argument& error) {
        throw UsageError(error.what());
    }
    settings.roster = settings.rosterFile.empty() ? nullptr : std::make_shared<Roster>(readRoster(settings.rosterFile));
    settings.roster = forWindow ? settings.roster : withGroups(settings.roster, workspace.groups);
    if (!workspace.sources.empty()) {
        const SourceSpec& first = workspace.sources.front();
        const bool asksInput = first.columns.values.empty() && first.columns.variables.empty() && !forWindow &&
                               !prediction.namings().empty();
        const Layout layout = asksInput ? inspect(splitByKind(first).front()) : Layout();
        const ColumnNames& values = asksInput && layout.variables.empty() ? layout.values : first.columns.values;
        settings.valueName = values.size() == 1 ? values.front() : "";
    }
    return settings;
}

std::vector<SourceSpec> withOverrides(std::vector<SourceSpec> sources, const SourceSpec& given)
{
    const bool hasOwnInputs = !given.inputs.empty();
    if (!sources.empty() && !hasOwnInputs && (given.follow || given.every)) {
        throw UsageError(R"(--follow and --every do not apply to a workspace; set "follow" or "every" in it)");
    }
    for (SourceSpec& source : sources) {
        source.speed = given.speed ? given.speed : source.speed;
        source.from = given.from ? given.from : source.from;
        source.to = given.to ? given.to : source.to;
        source.strict = given.strict || source.strict;
        if (!hasOwnInputs) {
            source.columns = withSettings(source.columns, settingsOf(given.columns));
        }
    }
    return sources;
}

std::vector<SourceSpec> inTimeOrder(const std::vector<SourceSpec>& sources)
{
    std::vector<SourceSpec> specs;
    std::vector<SourceSpec> played;
    std::ptrdiff_t liveBefore = 0; // The order of the sources decides their unit.
    for (const SourceSpec& source : sources) {
        for (const SourceSpec& part : splitByKind(source)) {
            (isLive(part) ? specs : played).push_back(part);
            liveBefore += played.empty() ? 1 : 0;
        }
    }
    if (played.empty()) {
        return specs;
    }
    SourceSpec all = played.front();
    all.inputs.clear();
    const bool readAlike = std::ranges::count(played, all.columns, &SourceSpec::columns) == std::ssize(played);
    all.columns = readAlike ? all.columns : ColumnChoice();
    for (const SourceSpec& part : played) {
        if (part.from != all.from || part.to != all.to || part.strict != all.strict) {
            throw UsageError("the files play as one source here, but the workspace gives them different \"from\", "
                             "\"to\" or \"strict\"; give --from, --to or --strict for all");
        }
        for (const std::string& input : part.inputs) {
            all.inputs.push_back(readAlike ? input : withOwnOptions(input, part.columns));
        }
    }
    specs.insert(specs.begin() + liveBefore, all);
    return specs;
}

} // namespace tidemark
