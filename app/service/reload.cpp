#include "app/service/reload.h"

#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/formats/text/line_splitter.h"
#include "engine/settings/settings_table.h"
#include "engine/sources/inputs.h"

#include <fmt/format.h>

#include <filesystem>

namespace tidemark {
namespace {

/// The names of the settings that differ, of those that an engine cannot change.
std::vector<std::string_view> changesThatNeedARestart(const ServeOptions& running, const ServeOptions& wanted)
{
    std::vector<std::string_view> names;
    for (const Setting& setting : settingsIn(SettingSection::Engine)) {
        const bool canChange = setting.name == "expire" || setting.name == "deadline" || setting.name == "stations";
        if (!canChange && setting.access.print(running) != setting.access.print(wanted)) {
            names.push_back(setting.name);
        }
    }
    return names;
}

/// The engine would drop the predictor that runs before it finds that the new one does not compile.
void checkPredictor(const std::string& path, Engine& engine)
{
    compileFor(engine.backendStatus().info, path, readPredictor(path, decodeText));
}

/// A live source shows what is wrong with it only once it runs. But a file that is there can be looked at.
void checkColumnsOfFollowed(SourceSpec spec)
{
    if (std::error_code missing;
        std::exchange(spec.follow, false) && std::filesystem::is_regular_file(spec.inputs.back(), missing)) {
        try {
            spec.inputs = {spec.inputs.back()};
            inspect(spec);
        } catch (const ColumnError&) {
            throw;
        } catch (const InputError&) { // NOLINT(bugprone-empty-catch): it may be empty, or end within a line
        }
    }
}

/// The options as they are now, with the workspace and the roster read again.
std::pair<ServeOptions, RunPlan> planAgain(const ServeOptions& options)
{
    std::vector<std::string> arguments = options.arguments;
    arguments.insert(arguments.begin(), "serve");
    ServeOptions now = std::get<ServeOptions>(parseCommandLine(arguments));
    // These are open already, so the checks for a new output would refuse them.
    ServeOptions withoutOutputs = now;
    withoutOutputs.recordFile.clear();
    RunPlan plan(withoutOutputs);
    return {std::move(now), std::move(plan)};
}

} // namespace

void checkSameAfterRestart(const ServeOptions& options, const RunPlan& running)
{
    if (!options.recordFile.empty()) {
        throw std::runtime_error("--record cannot go on after it");
    }
    const auto [now, plan] = planAgain(options);
    const auto changeable = [](const RunPlan& one) {
        return std::tie(one.specs, one.settings.prediction, one.settings.expiry, one.settings.deadline,
                        one.settings.rosterFile);
    };
    if (changeable(plan) != changeable(running) || !changesThatNeedARestart(options, now).empty()) {
        throw std::runtime_error(options.workspaceFile +
                                 " has changes that are not in effect; reload or restart the service");
    }
}

std::vector<std::string> reload(const ServeOptions& options, RunPlan& running, Engine& engine)
{
    const auto [now, plan] = planAgain(options);
    const EngineSettings& wanted = plan.settings;
    EngineSettings& settings = running.settings;
    if (!options.quiet && (plan.channelColumns.variable > running.channelColumns.variable ||
                           plan.channelColumns.group > running.channelColumns.group)) {
        throw std::runtime_error("the rows would need a column for variables or groups, which takes a restart");
    }
    if (!wanted.prediction.predictor.empty() && wanted.prediction.predictor != settings.prediction.predictor) {
        checkPredictor(wanted.prediction.predictor, engine);
    }

    for (const SourceSpec& spec : plan.specs) {
        if (std::ranges::count(running.specs, spec) == 0) {
            checkColumnsOfFollowed(spec);
        }
    }
    const std::vector<std::string_view> names = changesThatNeedARestart(options, now);
    const std::string ofRestart = fmt::format("these settings change only with a restart: {}", fmt::join(names, ", "));
    try {
        wanted.prediction.validate(settings.quantiles);
    } catch (const std::invalid_argument& error) {
        throw std::runtime_error(error.what() + ("; " + ofRestart));
    }

    if (wanted.prediction != settings.prediction) {
        engine.setPrediction(wanted.prediction);
        settings.prediction = wanted.prediction;
    }
    if (std::exchange(settings.expiry, wanted.expiry) != wanted.expiry) {
        engine.setExpiry(wanted.expiry);
    }
    if (std::exchange(settings.deadline, wanted.deadline) != wanted.deadline) {
        engine.setDeadline(wanted.deadline);
    }
    if (settings.roster || wanted.roster) {
        engine.setRoster(settings.roster = wanted.roster);
    }
    std::vector<std::string> messages = engine.serveSources(plan.specs);
    running.specs = plan.specs;
    settings.rosterFile = wanted.rosterFile;
    if (!names.empty()) {
        messages.push_back(ofRestart);
    }
    return messages;
}

} // namespace tidemark
