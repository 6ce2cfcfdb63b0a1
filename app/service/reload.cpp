#include "app/service/reload.h"

#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/formats/text/line_splitter.h"
#include "engine/settings/settings_table.h"

#include <fmt/format.h>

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

} // namespace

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
    if (const std::vector<std::string_view> names = changesThatNeedARestart(options, now); !names.empty()) {
        messages.push_back(fmt::format("these settings change only with a restart: {}", fmt::join(names, ", ")));
    }
    return messages;
}

} // namespace tidemark
