#include "reading.h"

#include "collecting_output.h"
#include "inputs.h"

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

    void missing(std::size_t readings) override { m_reading.missing += readings; }
    void opened(const SourceInfo& info) override { m_reading.unit = info.layout.unit; }

private:
    void take(const SourceStep& step, std::span<const float> readings) override
    {
        const Duration since = step.time.time_since_epoch();
        std::string time = since >= 0s && since < 24h ? fmt::format("{}Z", toSeconds(since)) : formatTime(step.time);
        time.pop_back();
        const std::string text = fmt::format("{} {} {}", names()[step.station], time, fmt::join(readings, " "));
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
