#include "benchmarks/live_benchmark.h"
#include "engine/core/clock.h"
#include "engine/formats/wire/frames_or_text.h"
#include "engine/formats/wire/update_encoder.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

/// Compares all readings with those that were written.
class Comparer final : public RowSink {
public:
    explicit Comparer(std::span<const float> expected) : m_left(expected) {}

    void row(const Row& row) override
    {
        const std::size_t count = std::min(row.readings.size(), m_left.size());
        m_wrong = m_wrong || row.readings != Readings(m_left.first(count));
        m_left = m_left.subspan(count);
    }
    void badRow(std::size_t /*line*/, std::string_view /*cause*/) override { m_wrong = true; }

    bool allRight() const { return !m_wrong && m_left.empty(); }

private:
    std::span<const float> m_left;
    bool m_wrong = false;
};

bool timeReading(std::string_view name, std::string_view text, std::span<const float> expected)
{
    constexpr std::size_t readBytes = std::size_t{64} << 10;
    std::vector<double> rates;
    bool right = true;
    for (int round = 0; round < 5; ++round) {
        Comparer comparer(expected);
        const Instant start = WallClock::now();
        FramesOrText reader("text", {}, Medium::Link, comparer);
        for (std::size_t at = 0; at < text.size(); at += readBytes) {
            reader.feed(text.substr(at, readBytes));
        }
        reader.finish();
        rates.push_back(static_cast<double>(text.size()) / 1e6 / toSeconds(WallClock::now() - start));
        right = right && comparer.allRight();
    }
    std::ranges::sort(rates);
    fmt::print("{}: {:.0f} MB/s ({:.0f} to {:.0f}){}\n", name, rates[2], rates.front(), rates.back(),
               right ? "" : ", WRONG");
    return right;
}

} // namespace

bool timeTextFormats(const Workload& workload)
{
    const Time first(1'700'000'000s);
    UpdateEncoder jsonEncoder(WireFormat::Json);
    UpdateEncoder bareEncoder(WireFormat::Csv);
    std::string json;
    std::string bare;
    std::vector<float> all;
    for (const UpdateHeader& update : std::span(workload.cycle).first(8192)) {
        const std::span<const float> readings = workload.batch({}).readingsOf(update).as<float>();
        const std::string station = fmt::format("s{}", update.station);
        jsonEncoder.append(json, update.station, station, first + all.size() * 1ms, readings);
        bareEncoder.append(bare, update.station, station, std::nullopt, readings);
        all.insert(all.end(), readings.begin(), readings.end());
    }
    const std::span<const float> singles = std::span(all).first(1'000'000);
    std::string shortJson;
    std::string table = "time,station,value\n";
    for (std::size_t i = 0; i < singles.size(); ++i) {
        const std::string time = formatTime(first + i * 1ms);
        shortJson += fmt::format(R"({{"time":"{}","station":"s{}","value":{}}})", time, i % 1024, singles[i]) + '\n';
        table += fmt::format("{},s{},{}\n", time, i % 1024, singles[i]);
    }
    const std::array right = {timeReading("JSON lines, standard workload", json, all),
                              timeReading("bare CSV lines, standard workload", bare, all),
                              timeReading("JSON lines, one reading each", shortJson, singles),
                              timeReading("CSV with a header, one reading each", table, singles)};
    return std::ranges::count(right, false) == 0;
}

} // namespace tidemark
