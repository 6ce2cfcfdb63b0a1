#include "tests/engine/sources/files/reading.h"

#include "engine/sources/collecting_output.h"
#include "engine/sources/inputs.h"

#include <fmt/format.h>

namespace tidemark::test {
namespace {

using namespace std::chrono_literals;

class Transcriber final : public CollectingOutput {
public:
    explicit Transcriber(Reading& reading)
        : CollectingOutput(
              false, [] { return false; },
              [&reading](const std::string& message) { reading.messages += message.c_str() + QString('\n'); }),
          m_reading(reading)
    {
    }

    void report(const SourceEvent& event) override
    {
        if (const auto* const missing = std::get_if<MissingReadings>(&event)) {
            m_reading.missing += missing->count;
        } else if (const auto* const info = std::get_if<SourceInfo>(&event)) {
            m_reading.unit = info->layout.unit;
        }
        CollectingOutput::report(event);
    }

private:
    void take(const SourceStep& step, Readings readings) override
    {
        const Duration since = step.time.time_since_epoch();
        std::string time = since >= 0s && since < 24h ? fmt::format("{}Z", toSeconds(since)) : formatTime(step.time);
        time.pop_back();
        const std::string text =
            fmt::format("{} {} {}", names()[step.station], time, fmt::join(readings.values(), " "));
        m_reading.updates += (m_reading.updates.isEmpty() ? "" : "|") + QString::fromStdString(text).trimmed();
    }

    Reading& m_reading;
};

} // namespace

Reading::Reading(const QStringList& inputs, const ColumnChoice& choice)
{
    SourceSpec spec{{}, choice, {}};
    for (const QString& input : inputs) {
        spec.inputs.push_back(input.toStdString());
    }
    Transcriber output(*this);
    try {
        inspect(spec);
        createSource(spec)->run(output);
    } catch (const std::exception& error) {
        messages += error.what();
    }
    skipped = output.skippedRows();
}

} // namespace tidemark::test
