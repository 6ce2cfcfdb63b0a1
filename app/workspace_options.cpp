#include "app/workspace_options.h"

#include "ui/models/workspace/workspace_file.h"

#include <algorithm>

namespace tidemark {

bool takeWorkspace(const MonitorOptions& given, MonitorOptions& base)
{
    const std::vector<std::string>& inputs = given.source.inputs;
    const auto file = std::ranges::find_if(inputs, isWorkspace);
    if (file == inputs.end()) {
        return false;
    }
    if (std::ranges::count_if(inputs, isWorkspace) > 1) {
        throw UsageError("give one workspace at a time");
    }
    Workspace workspace = loadWorkspace(QString::fromStdString(*file));
    if (!given.engine.prediction.predictor.empty()) {
        workspace.engine.prediction.predictor.clear();
    }
    if (const QStringList parts = untrustedParts(workspace); !parts.isEmpty() && !given.trust) {
        throw std::runtime_error(*file + " would " + parts.join(", and ").toStdString() +
                                 ". If you trust where it came from, open it once with --trust.");
    }
    trust(workspace);
    static_cast<EngineChoices&>(base) = workspace;
    if (given.sendsAlerts() || given.engine.prediction.flags || !given.engine.prediction.limits.empty()) {
        base.checks = true;
    }
    base.workspace = std::move(workspace);
    base.workspaceFile = *file;
    return true;
}

std::vector<SourceSpec> workspaceSources(const MonitorOptions& options)
{
    return options.workspace ? withOverrides(options.workspace->sources, ownSource(options))
                             : std::vector<SourceSpec>();
}

SourceSpec ownSource(const MonitorOptions& options)
{
    SourceSpec source = options.source;
    std::erase(source.inputs, options.workspaceFile);
    return options.workspace ? source : options.source;
}

std::vector<SourceSpec> allSources(const MonitorOptions& options)
{
    std::vector<SourceSpec> sources = workspaceSources(options);
    if (const SourceSpec own = ownSource(options); !own.inputs.empty()) {
        sources.push_back(own);
    }
    return sources;
}

} // namespace tidemark
