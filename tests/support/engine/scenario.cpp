#include "tests/support/engine/scenario.h"

#include "engine/analysis/predictor/predictor_compiler.h"
#include "tests/support/engine/predictors.h"
#include "tests/support/engine/sliding_script.h"
#include "tests/support/oracle.h"

#include <cmath>
#include <latch>
#include <map>
#include <thread>

namespace tidemark::test {
namespace {

/// The sign of a NaN means nothing.
std::string outputsText(std::span<const double> outputs)
{
    std::string text;
    for (const double output : outputs) {
        text += std::isnan(output) ? "- " : fmt::format("{} ", output);
    }
    return text;
}

/// Holds the engine in its first batch until the source has sent everything, so that batches do not depend on timing.
class Gate final : public RowLog {
public:
    explicit Gate(const std::function<void()>& begun) : m_begun(begun) {}

    void applied(const AppliedBatch& applied) override
    {
        const bool first = rows.empty();
        RowLog::applied(applied);
        for (std::size_t i = 0; i < applied.steps.size(); ++i) {
            if (applied.steps[i].isUpdate()) {
                outputs.push_back(outputsText(applied.findings.row(i)));
            }
        }
        if (first) {
            firstApplied.count_down();
            allSent.wait();
            if (m_begun) {
                m_begun();
            }
        }
    }

    Rows outputs;
    std::latch firstApplied{1};
    std::latch allSent{1};

private:
    const std::function<void()>& m_begun;
};

class GatedSource final : public Source {
public:
    GatedSource(const Script& script, std::size_t window, Gate& gate) : m_script(script), m_window(window), m_gate(gate)
    {
    }

    bool isLive() const override { return false; }

    void run(SourceOutput& output) override
    {
        output.report(SourceInfo());
        SlidingSender sliding(m_window);
        for (const Scripted& update : m_script) {
            m_window > 0 ? sliding.send(update, output) : sendScripted(update, output);
            while (!m_gate.firstApplied.try_wait() && !output.stopping()) {
                std::this_thread::yield();
            }
        }
        m_gate.allSent.count_down();
    }

private:
    const Script& m_script;
    std::size_t m_window;
    Gate& m_gate;
};

QString difference(const Rows& rows, const Rows& expected, const QString& what)
{
    const auto [wrong, right] = std::ranges::mismatch(rows, expected);
    if (wrong == rows.end() && right == expected.end()) {
        return {};
    }
    return QString("%1 %2 is '%3', not '%4'")
        .arg(what)
        .arg(wrong - rows.begin())
        .arg(wrong == rows.end() ? "" : wrong->c_str(), right == expected.end() ? "" : right->c_str());
}

EngineSettings settingsWith(std::size_t batchLimit)
{
    EngineSettings settings{BackendChoice::Auto, Quantiles::parse("0,50,99"), {}, batchLimit};
    settings.tuning.cpuThreads = 1;
    return settings;
}

/// Enough readings for rank slices, and then a few short updates.
Script largeThenShort()
{
    Script script = randomScript(6, 200);
    std::vector<float> many(760'000);
    for (std::size_t i = 0; i < many.size(); ++i) {
        many[i] = static_cast<float>(i) / 16'384;
    }
    script.insert(script.begin() + 1, {"large", at(0), many});
    return script;
}

/// One of them is too long for a kernel's arguments.
Script shortAndLong()
{
    Script script = randomScript(12);
    script[8].readings.assign(2000, 1.5F);
    return script;
}

/// The index holds readings when it has to widen.
Script wideInMidRun()
{
    Script script = randomScript(20);
    script[10].wide = {48'213'907, 583'412.37};
    return script;
}

/// In batches of 30 there are two passes, and then a lone update of a window that has slid in them.
Script fullWindowThenOneByOne()
{
    Script script = {{"a", at(0), std::vector(200, 7.0F)}};
    for (int second = 1; second < 62; ++second) {
        script.push_back({"a", at(second), {static_cast<float>(second % 13)}});
    }
    return script;
}

} // namespace

Scenario::Scenario(std::string name, Script script, EngineSettings settings, std::size_t window)
    : m_name(std::move(name)), m_script(std::move(script)), m_settings(std::move(settings)), m_window(window)
{
    Oracle oracle;
    std::map<std::string, StationId> ids;
    for (const Scripted& update : window > 0 ? wholeWindows(m_script, window) : m_script) {
        oracle.applyWide({ids.emplace(update.station, ids.size()).first->second, update.sent().values()});
        m_entries = oracle.entries();
        m_rows.push_back(
            rowOf(update.station, m_entries.size(), Oracle::wideQuantiles(m_entries, m_settings.quantiles)));
        const double median = m_entries.empty() ? NAN : m_entries[m_entries.size() / 2].value;
        m_outputs.push_back(m_settings.prediction.predictor.empty()
                                ? ""
                                : outputsText(std::array{median, static_cast<double>(m_rows.size())}));
    }
}

Scenario::Outcome Scenario::play(const std::function<void()>& begun, const std::string& recording) const
{
    Gate gate(begun);
    Engine engine(m_settings, {&gate});
    if (!recording.empty()) {
        engine.startRecording(recording, true);
    }
    engine.addSource(fullSpeed({"script"}), std::make_unique<GatedSource>(m_script, m_window, gate));
    const bool done = engine.waitUntilDone(120s);
    QString mistake = done ? QString::fromStdString(engine.error()) : "it has not ended";
    mistake += difference(gate.rows, m_rows, "row") + difference(gate.outputs, m_outputs, "the predictor's row");
    if (mistake.isEmpty() && !recording.empty()) {
        engine.stopRecording();
        engine.recording(); // The file is complete once this is answered.
        RowLog replayed;
        Engine replay({BackendChoice::Cpu, m_settings.quantiles}, {&replayed});
        replay.addSource(fullSpeed({recording}));
        replay.waitUntilDone(120s);
        replay.stopSources();
        mistake = difference(replayed.rows, m_rows, "replayed row");
        engine.startRecording(recording, true); // It asks the GPU for its memory, which otherwise only a timer does.
    }
    if (mistake.isEmpty() && engine.entries() != m_entries) {
        mistake = "the final index is wrong";
    }
    return {mistake, engine.backendStatus()};
}

std::vector<Scenario> everyPath(const ScratchFolder& folder)
{
    std::vector<Scenario> all;
    all.emplace_back("lone updates", shortAndLong(), settingsWith(1));
    all.emplace_back("short batches", randomScript(100), settingsWith(30));
    all.emplace_back("long batches", randomScript(2500), settingsWith(100'000));
    all.emplace_back("resident", randomScript(12), settingsWith(1)).settings().tuning.resident = true;
    all.emplace_back("window", randomScript(12), settingsWith(1)).settings().snapshots = true;
    all.emplace_back("rank slices", largeThenShort(), settingsWith(1));
    all.emplace_back("widening", wideInMidRun(), settingsWith(1));
    all.emplace_back("sliding window", fullWindowThenOneByOne(), settingsWith(30), 200);
    if (whyPredictorsCannotCompile().empty()) {
        const auto add = [&](const char* name, Script script, std::size_t batchLimit, bool withScan) {
            EngineSettings settings = settingsWith(batchLimit);
            settings.prediction.predictor =
                folder.write(withScan ? "scan.cu" : "plain.cu", countingMedian(withScan).c_str());
            all.emplace_back(name, std::move(script), settings);
        };
        add("predictor with a scan", randomScript(12), 4, true);
        add("predictor in passes", randomScript(40), 10, false);
        add("predictor behind lone updates", randomScript(12), 2, false);
    }
    return all;
}

} // namespace tidemark::test
