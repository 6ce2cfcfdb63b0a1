#include "engine/pipeline/run_description.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace tidemark {
namespace {

TimingOrigin originOfSource(const SourceStatus& source, const EngineSettings& settings, const Backend& backend)
{
    TimingOrigin origin;
    const std::optional<double> speed = source.spec.speed;
    origin.sources = {titleOf(source.spec) + (speed ? " at speed " + formatSpeed(*speed) : "")};
    origin.batchLimit = settings.batchLimit < backend.fullBatch() ? settings.batchLimit : 0;
    return origin;
}

/// Several variables are all named, and have a unit only if those that state one share it.
void nameVariables(std::span<const SourceStatus* const> sources, RecordingSettings& described)
{
    std::vector<std::string> names;
    std::set<std::string> units;
    for (const SourceStatus* const source : sources) {
        const Layout& layout = source->info.layout;
        for (const Variable& variable : layout.variables) {
            addVariable(variable, described.variables);
        }
        described.hasGroups = described.hasGroups || !source->spec.columns.group.empty();
        if (layout.values.empty()) {
            continue;
        }
        if (!layout.unit.empty()) {
            units.insert(layout.unit);
        }
        if (std::string name = fmt::format("{}", fmt::join(layout.values, ", "));
            std::ranges::count(names, name) == 0) {
            names.push_back(std::move(name));
        }
    }
    if (!names.empty()) {
        described.unit = units.size() == 1 ? *units.begin() : "";
    }
    described.valueName = fmt::format("{}", fmt::join(names, " and "));
}

} // namespace

TimingOrigin originOf(std::span<const SourceId> ids, std::span<const SourceStatus> sources,
                      const EngineSettings& settings, const Backend& backend)
{
    TimingOrigin origin;
    for (const SourceStatus& source : sources) {
        if (std::ranges::count(ids, source.id) > 0) {
            origin.add(originOfSource(source, settings, backend));
        }
    }
    return origin;
}

RecordingSettings describeRun(RecordingSettings described, const EngineSettings& settings, const Backend& backend,
                              std::span<const SourceStatus> sources, const TimingOrigin& timed)
{
    TimingOrigin origin;
    std::vector<const SourceStatus*> named;
    for (const SourceStatus& source : sources) {
        const TimingOrigin own = originOfSource(source, settings, backend);
        if (timed.empty() || std::ranges::count(timed.sources, own.sources.front()) > 0) {
            origin.add(own);
            named.push_back(&source);
        }
    }
    described.quantiles = settings.quantiles;
    described.expiry = settings.expiry;
    described.backend = backend.info().name();
    described.device = backend.info().device;
    if (!named.empty()) {
        described.workload = origin.workload();
        nameVariables(named, described);
    }
    return described;
}

} // namespace tidemark
