#include "engine/pipeline/run_description.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace tidemark {
namespace {

TimingOrigin originOfSource(const SourceStatus& source, const EngineSettings& settings, const Backend& backend)
{
    TimingOrigin origin;
    const std::optional<double> speed = source.spec.speed;
    origin.sources = {titleOf(source.spec) + (speed ? " at speed " + formatSpeed(*speed) : "")};
    if (const Layout& layout = source.info.layout; !layout.values.empty()) {
        origin.variables.push_back({fmt::format("{}", fmt::join(layout.values, ", ")), layout.unit});
    }
    origin.batchLimit = settings.batchLimit < backend.fullBatch() ? settings.batchLimit : 0;
    return origin;
}

/// A run with several variables names them all, and has a unit only if they share it.
void nameVariables(std::span<const TimingOrigin::Variable> variables, RecordingSettings& described)
{
    if (variables.empty()) {
        return;
    }
    std::vector<std::string> names;
    described.unit = variables.front().unit;
    for (const TimingOrigin::Variable& variable : variables) {
        if (std::ranges::count(names, variable.name) == 0) {
            names.push_back(variable.name);
        }
        if (variable.unit != described.unit) {
            described.unit.clear();
        }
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
                              std::span<const SourceStatus> sources, TimingOrigin timed)
{
    if (timed.empty()) {
        for (const SourceStatus& source : sources) {
            timed.add(originOfSource(source, settings, backend));
        }
        timed.add(backend.info());
    }
    described.quantiles = settings.quantiles;
    described.expiry = settings.expiry;
    described.backend = timed.cpuTookOver() ? takenOverBackendName : timed.backend().name();
    described.device = timed.backend().device;
    described.workload = timed.empty() ? described.workload : timed.workload();
    nameVariables(timed.variables, described);
    return described;
}

} // namespace tidemark
