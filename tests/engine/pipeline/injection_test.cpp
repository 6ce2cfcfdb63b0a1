#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/index/cuda/cuda_handles.h"
#include "tests/support/engine/scenario.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <tidemark/index.h>

#include <QDirIterator>
#include <QRegularExpression>

#include <filesystem>
#include <map>
#include <mutex>
#include <set>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// A file's name and a line.
using Site = std::pair<std::string, unsigned>;

/// What the hook does, and what it has seen.
struct Injection {
    std::optional<Site> site;
    cudaError_t error = cudaErrorIllegalAddress;
    /// Every later call fails too.
    bool lasting = false;
    /// Only once an update has been applied.
    bool midRun = false;

    bool begun = false;
    bool fired = false;
    /// For each call site, whether it was reached in mid-run.
    std::map<Site, bool> reached = {};
};

std::mutex mutex;
Injection injection;

cudaError_t hook(const std::source_location& where)
{
    const std::scoped_lock lock(mutex);
    const Site site(std::filesystem::path(where.file_name()).filename(), where.line());
    injection.reached[site] |= injection.begun;
    if (injection.fired) {
        return injection.lasting ? injection.error : cudaSuccess;
    }
    injection.fired = site == injection.site && (injection.begun || !injection.midRun);
    return injection.fired ? injection.error : cudaSuccess;
}

void begin()
{
    const std::scoped_lock lock(mutex);
    injection.begun = true;
}

/// Its one call is made only when a kernel is late, which card_trouble_test brings about.
constexpr std::string_view spinningFile = "cuda_waits.h";

/// Applies a pinned update of several tiles, and then widens.
void useChannels()
{
    const std::unique_ptr<Backend> backend = openBackend(BackendChoice::Cuda);
    const std::unique_ptr<ChannelIndex> index = backend->createChannelIndex(Quantiles::standard());
    const UpdateHeader update{0, 0, 10'000};
    const BatchMemory memory = backend->allocateReadings(update.count);
    const std::span narrow(memory.get(), update.count);
    std::ranges::fill(narrow, 1.0F);
    const std::vector<double> wide(update.count, 0.123456789012);
    Results results;
    for (const Readings readings : {Readings(narrow), Readings(wide)}) {
        index->apply(std::array{ChannelWork{0, {{&update, 1}, readings}, &results}});
    }
}

/// Reaches the CUDA calls that only the library or many channels make, and the one that an engine makes only after a
/// sleep.
void useLibrary()
{
    Index index({.backend = Index::Backend::Cuda});
    begin();
    index.update(0, std::vector{1.0F, 2.0F});
    index.sortedOnDevice();
    openBackend(BackendChoice::Cuda)->createIndex(Quantiles::standard())->primeCaches();
    useChannels();
}

/// The lines of a statement in the source that checks a CUDA call.
struct Statement {
    std::string file;
    unsigned first;
    unsigned last;
};

std::vector<Statement> checksInSource(const QStringList& patterns)
{
    // A function that passes `where` on reports its caller's site, so it is left out.
    static const QRegularExpression checked(
        R"((?<!void |bool |_t |Deadline::)\b(check|outcomeOf|awaitWork|isDone)\((?![^;]*\bwhere\b)(?!\))[^;{]*[;{])");
    std::vector<Statement> statements;
    for (QDirIterator files(":/cuda", patterns, QDir::Files, QDirIterator::Subdirectories); files.hasNext();) {
        QFile file(files.next());
        const QString text = file.open(QFile::ReadOnly) ? file.readAll() : QString();
        const auto lineAt = [&text](qsizetype at) { return static_cast<unsigned>(text.first(at).count('\n') + 1); };
        for (const QRegularExpressionMatch& match : checked.globalMatch(text)) {
            statements.push_back(
                {files.fileName().toStdString(), lineAt(match.capturedStart()), lineAt(match.capturedEnd())});
        }
    }
    return statements;
}

} // namespace

/// Makes every checked CUDA call fail in turn. The GPU itself stays sound, so this runs on a real one too.
class InjectionTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        setCudaFaultHook(hook);
        NEED_GPU_IF(true);
        if (const std::string lack = whyPredictorsCannotCompile(); !lack.empty()) {
            QSKIP(lack.c_str());
        }
        m_scenarios = everyPath(m_folder);
        for (const Scenario& scenario : m_scenarios) {
            scenario.play(); // The first run also makes the calls that happen once in a process.
            injection = {};
            const Scenario::Outcome outcome = scenario.play(begin, recording());
            QCOMPARE(outcome.mistake, "");
            QVERIFY2(outcome.backend.info.onGpu && outcome.backend.faults.empty(), outcome.backend.info.reason.c_str());
            for (const auto& [site, midRun] : injection.reached) {
                if (site.first != spinningFile && (!m_sites.contains(site) || (midRun && !m_sites[site].second))) {
                    m_sites[site] = {&scenario, midRun};
                }
            }
        }
        injection = {};
        useLibrary();
        for (const auto& [site, midRun] : injection.reached) {
            if (site.first != spinningFile && !m_sites.contains(site)) {
                m_librarySites.insert(site);
            }
        }
    }

    void theScenariosReachEveryCall()
    {
        const bool emulated = openBackend(BackendChoice::Cuda)->info().device.starts_with("Emulated");
        const std::vector<Statement> statements =
            checksInSource(emulated ? QStringList{"*.cpp", "*.h"} : QStringList{"*"});
        QVERIFY(statements.size() > 40);
        std::set<Site> reached = m_librarySites;
        for (const auto& [site, where] : m_sites) {
            reached.insert(site);
        }
        QStringList missed;
        for (const Statement& statement : statements) {
            const auto site = reached.lower_bound({statement.file, statement.first});
            if (statement.file != spinningFile &&
                (site == reached.end() || *site > Site(statement.file, statement.last))) {
                missed << QString("%1:%2").arg(statement.file.c_str()).arg(statement.first);
            }
        }
        QCOMPARE(missed.join(' '), "");
    }

    void oneError_data() { addSites(); }
    void oneError() { noUpdateIsLostOrRepeated(cudaErrorIllegalAddress, false); }

    void aLastingError_data() { addSites(); }
    void aLastingError() { noUpdateIsLostOrRepeated(cudaErrorIllegalAddress, true); }

    void noMemory_data() { addSites(); }
    void noMemory() { noUpdateIsLostOrRepeated(cudaErrorMemoryAllocation, false); }

    void theLibraryThrows()
    {
        QVERIFY(!m_librarySites.empty());
        for (const Site& site : m_librarySites) {
            injection = {site};
            QVERIFY_THROWS_EXCEPTION(std::runtime_error, useLibrary());
        }
    }

    void cleanup() { injection = {}; }

private:
    void addSites() const
    {
        QTest::addColumn<Site>("site");
        for (const auto& [site, where] : m_sites) {
            QTest::addRow("%s:%u", site.first.c_str(), site.second) << site;
        }
    }

    void noUpdateIsLostOrRepeated(cudaError_t error, bool lasting) const
    {
        QFETCH(const Site, site);
        const bool outOfMemory = error == cudaErrorMemoryAllocation;
        const auto [scenario, midRun] = m_sites.at(site);
        injection = {site, error, lasting, midRun};
        try {
            const Scenario::Outcome outcome = scenario->play(begin, recording());
            QCOMPARE(outcome.mistake, "");
            QVERIFY(injection.fired);
            if (!outcome.backend.info.onGpu) {
                const std::string& reason = outcome.backend.info.reason;
                QVERIFY2(reason.find(outOfMemory ? "memory" : "illegal memory access") != std::string::npos,
                         reason.c_str());
            }
        } catch (const PredictorError&) {
            // A run that cannot start its predictor does not begin.
            QVERIFY(injection.fired && !injection.begun && scenario->name().starts_with("predictor"));
        }
    }

    std::string recording() const { return m_folder.path("run.tidemark"); }

    ScratchFolder m_folder;
    std::vector<Scenario> m_scenarios;
    /// For each call site, a scenario that reaches it, and whether it does so in mid-run.
    std::map<Site, std::pair<const Scenario*, bool>> m_sites;
    std::set<Site> m_librarySites;
};

QTEST_GUILESS_MAIN(InjectionTest)
#include "injection_test.moc"
