#pragma once

#include "engine/sources/collecting_output.h"
#include "engine/sources/inputs.h"
#include "tests/engine/formats/series_transcript.h"

namespace tidemark::test {

/// What a source gives, up to its end or up to a number of updates. Each is written as seriesText() does.
class SeriesRun final : public CollectingOutput {
public:
    SeriesRun(const std::string& input, std::string_view options, std::uint64_t mostUpdates = UINT64_MAX)
        : SeriesRun(SourceSpec{{input}, choiceOf(options), {}}, mostUpdates)
    {
    }

    explicit SeriesRun(const SourceSpec& spec, std::uint64_t mostUpdates = UINT64_MAX)
        : CollectingOutput(
              false, [this, mostUpdates] { return updates() >= mostUpdates || m_deadline.hasExpired(); },
              [](const std::string& /*message*/) {})
    {
        createSource(spec)->run(*this);
    }

    void report(const SourceEvent& event) override
    {
        if (const auto* const info = std::get_if<SourceInfo>(&event)) {
            variables = variablesText(info->layout);
        }
        CollectingOutput::report(event);
    }

    QStringList texts;
    /// The first reading of each update.
    std::vector<double> readings;
    QString variables;

private:
    void take(const SourceStep& step, Readings taken) override
    {
        texts << seriesText(SeriesName::unpack(names()[step.station]),
                            step.stampedOnArrival ? std::nullopt : std::optional(step.time), taken, step.location);
        readings.push_back(taken.empty() ? 0 : taken.value(0));
    }

    QDeadlineTimer m_deadline{30'000};
};

} // namespace tidemark::test
