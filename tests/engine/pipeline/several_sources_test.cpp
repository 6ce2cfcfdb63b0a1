#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/index/cuda/cuda_handles.h"
#include "engine/pipeline/joined_batch.h"
#include "tests/support/engine/overlapped_run.h"
#include "tests/support/engine/predictors.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// The names of a script's stations begin with its number.
std::vector<Script> scriptsOf(std::size_t sources, std::size_t length)
{
    std::vector<Script> scripts;
    for (std::size_t source = 0; source < sources; ++source) {
        for (Scripted& update : scripts.emplace_back(randomScript(length + source, 40))) {
            update.station = std::to_string(source) + update.station;
            std::ranges::for_each(update.readings, [source](float& one) { one += static_cast<float>(source) / 8; });
        }
    }
    return scripts;
}

/// The updates of all scripts, in the order in which an engine has applied them.
Script inTheOrderOf(const Rows& rows, const std::vector<Script>& scripts)
{
    Script all;
    std::vector<std::size_t> next(scripts.size());
    for (const std::string& row : rows) {
        const auto source = static_cast<std::size_t>(row.front() - '0');
        all.push_back(scripts.at(source).at(next.at(source)++));
    }
    return all;
}

/// It is negative while no call is to fail.
std::atomic<int> passesBeforeFault = -1;

cudaError_t failAPass(const std::source_location& where)
{
    const bool endsAPass = std::string_view(where.function_name()).find("::answer(") != std::string_view::npos;
    return endsAPass && passesBeforeFault-- == 0 ? cudaErrorIllegalAddress : cudaSuccess;
}

} // namespace

/// On a GPU, small batches of several sources share a pass, and a backlog is admitted several batches ahead. Whatever
/// order that gives the updates, the results must be those of the same order one by one on the CPU.
class SeveralSourcesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        NEED_GPU_IF(true);
        if (const std::string lack = whyPredictorsCannotCompile(); !lack.empty()) {
            QSKIP(lack.c_str());
        }
        setCudaFaultHook(failAPass);
        m_settings.backend = BackendChoice::Cuda;
        m_settings.prediction.predictor = m_folder.write("median.cu", countingMedian(false).c_str());
    }

    void cleanup() { passesBeforeFault = -1; }

    void smallBatchesShareAPass()
    {
        const std::vector<Script> scripts = scriptsOf(8, 100);
        OverlappedRun run(m_settings);
        QVERIFY(run.play(scripts));
        QCOMPARE(run.engine.predictor().work.batches, 2U);
        compareWithOneByOne(run, scripts);
    }

    void batchesThatCannotShareAPassKeepTheirTurn()
    {
        std::vector<Script> scripts = scriptsOf(7, 100);
        scripts[3][50].readings.assign(JoinedBatch::mostBytesOfAPart / sizeof(float), 2.5F);
        scripts[5][60].wide = {48'213'907, 583'412.37};
        OverlappedRun run(m_settings);
        QVERIFY(run.play(scripts));
        compareWithOneByOne(run, scripts);
    }

    void theCpuTakesOver_data()
    {
        QTest::addColumn<int>("sources");
        QTest::addColumn<int>("length");
        QTest::addColumn<int>("passes");
        QTest::newRow("in a shared pass") << 8 << 100 << 0;
        QTest::newRow("with batches admitted ahead") << 2 << 6000 << 2;
    }

    void theCpuTakesOver()
    {
        QFETCH(const int, sources);
        QFETCH(const int, length);
        QFETCH(const int, passes);
        const std::vector<Script> scripts = scriptsOf(sources, length);
        OverlappedRun run(m_settings);
        passesBeforeFault = passes;
        QVERIFY(run.play(scripts, [] { return passesBeforeFault < 0; }));
        QVERIFY(!run.engine.backendStatus().info.onGpu);
        compareWithOneByOne(run, scripts);
    }

private:
    void compareWithOneByOne(OverlappedRun& run, const std::vector<Script>& scripts) const
    {
        std::size_t updates = 0;
        std::ranges::for_each(scripts, [&](const Script& script) { updates += script.size(); });
        QCOMPARE(run.rows.rows.size(), updates);

        EngineSettings onCpu = m_settings;
        onCpu.backend = BackendChoice::Cpu;
        OneByOne expected(onCpu, [&](Engine& engine) { play(engine, inTheOrderOf(run.rows.rows, scripts)); });
        QCOMPARE(run.rows.rows, expected.rows.rows);
        QCOMPARE(run.findings.takeLines(), expected.findings.takeLines());
        QVERIFY(!expected.findings.alerts().empty() && run.findings.alerts() == expected.findings.alerts());
    }

    ScratchFolder m_folder;
    EngineSettings m_settings = withAllAnalysis();
};

QTEST_GUILESS_MAIN(SeveralSourcesTest)
#include "several_sources_test.moc"
