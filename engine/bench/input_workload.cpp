#include "engine/bench/input_workload.h"

#include "engine/core/input_error.h"
#include "engine/sources/collecting_output.h"
#include "engine/sources/inputs.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

class WorkloadOutput final : public CollectingOutput {
public:
    using CollectingOutput::CollectingOutput;

    bool stopping() const override { return full() || CollectingOutput::stopping(); }
    bool full() const { return m_updates.size() >= maxWorkloadUpdates || m_readings.size() >= maxWorkloadReadings; }
    Batch batch() const { return {m_updates, m_readings}; }

private:
    void take(const SourceStep& step, Readings readings) override
    {
        m_updates.push_back(
            {step.station, static_cast<std::uint32_t>(m_readings.size()), static_cast<std::uint32_t>(readings.size())});
        m_readings.append(readings);
    }

    std::vector<UpdateHeader> m_updates;
    ReadingBuffer m_readings;
};

template <class Number>
Workload repeated(const Backend& backend, const Batch& read, std::size_t repeats)
{
    const std::size_t length = read.updates.size();
    std::vector<UpdateHeader> cycle(length * repeats);
    for (std::size_t i = 0; i < cycle.size(); ++i) {
        cycle[i] = read.updates[i % length];
    }
    return makeWorkload<Number>(backend, "input", std::move(cycle), [&](std::size_t i, std::span<Number> into) {
        read.readingsOf(read.updates[i % length]).copyTo(into);
        for (Number& reading : into) {
            reading += 0; // Turns -0 into 0, as the index does.
        }
    });
}

} // namespace

Workload makeInputWorkload(const Backend& backend, const SourceSpec& spec, const std::function<bool()>& stop,
                           const std::function<void(const std::string&)>& notify)
{
    inspect(spec);
    WorkloadOutput output(spec.strict, stop, notify);
    createSource(spec)->run(output);
    const Batch read = output.batch();
    if (read.readings.empty()) {
        throw InputError(titleOf(spec) + ": nothing usable: no update has a reading");
    }

    const std::size_t length = read.updates.size();
    const std::size_t repeats =
        std::max<std::size_t>(1, std::min(backend.fullBatch() / length, maxWorkloadReadings / read.readings.size()));
    Workload workload =
        read.readings.fitFloats() ? repeated<float>(backend, read, repeats) : repeated<double>(backend, read, repeats);
    workload.trueTies = true;
    workload.description = fmt::format("{}: {} {} update{}", titleOf(spec), output.full() ? "its first" : "its", length,
                                       length == 1 ? "" : "s");
    if (output.skippedRows() > 0) {
        workload.description += fmt::format("; bad rows skipped: {}", output.skippedRows());
    }
    return workload;
}

} // namespace tidemark
