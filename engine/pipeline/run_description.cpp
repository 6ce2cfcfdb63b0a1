#include "engine/pipeline/run_description.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tidemark {

RecordingSettings describeRun(RecordingSettings described, const EngineSettings& settings, const Backend& backend,
                              std::span<const SourceStatus> sources)
{
    described.quantiles = settings.quantiles;
    described.expiry = settings.expiry;
    described.backend = backend.info().name();
    described.device = backend.info().device;
    std::vector<std::string> titles;
    for (const SourceStatus& source : sources) {
        const std::optional<double> speed = source.spec.speed;
        titles.push_back(titleOf(source.spec) + (speed ? " at speed " + formatSpeed(*speed) : ""));
        if (const Layout& layout = source.info.layout; !layout.values.empty()) {
            described.valueName = fmt::format("{}", fmt::join(layout.values, ", "));
            described.unit = layout.unit;
        }
    }
    if (!titles.empty()) {
        const bool limited = settings.batchLimit < backend.fullBatch();
        described.workload = fmt::format("{}", fmt::join(titles, ", ")) +
                             (limited ? fmt::format(", batches of at most {}", settings.batchLimit) : "");
    }
    return described;
}

} // namespace tidemark
