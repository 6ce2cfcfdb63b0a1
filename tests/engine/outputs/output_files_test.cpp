#include "engine/outputs/alert_output.h"
#include "engine/outputs/files/file_writer.h"
#include "engine/outputs/files/output_guard.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/waiting.h"

#include <QDir>

#include <fcntl.h>
#include <sys/stat.h>

#include <filesystem>
#include <ostream>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

bool never(Duration /*stalled*/)
{
    return false;
}

bool atOnce(Duration /*stalled*/)
{
    return true;
}

Alert alertOn(const std::string& station)
{
    return {"range", false, station + " is out of range", {{Time(), station, 1, 4}}};
}

/// Collects what an output tells from any thread.
class Told {
public:
    MessageLimiter::Tell tell()
    {
        return [this](const std::string& message) {
            const std::scoped_lock lock(m_mutex);
            m_text += message + '\n';
        };
    }

    bool has(std::string_view part) const
    {
        const std::scoped_lock lock(m_mutex);
        return m_text.find(part) != std::string::npos;
    }

private:
    mutable std::mutex m_mutex;
    std::string m_text;
};

class PipeReader {
public:
    explicit PipeReader(const std::string& path) : m_pipe(open(path.c_str(), O_RDONLY | O_NONBLOCK), "no pipe") {}

    /// All that has arrived so far.
    const QByteArray& text()
    {
        std::vector<char> buffer(1 << 16);
        return m_text.append(QByteArrayView(readSome(m_pipe.get(), buffer).value_or("")));
    }

private:
    Descriptor m_pipe;
    QByteArray m_text;
};

} // namespace

class OutputFilesTest : public QObject {
    Q_OBJECT

private slots:
    void init() { m_folder.emplace(); }

    void aFileIsReplacedWholeOrNotAtAll()
    {
        const std::string file = m_folder->write("out", "old");
        const std::string link = m_folder->path("link");
        fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
        fs::create_symlink(file, link);
        const auto write = [&](bool finishes) {
            FileWriter writer(link, never);
            std::ostream(&writer) << "new" << std::flush;
            if (finishes) {
                writer.finish();
            }
        };
        write(false);
        QCOMPARE(m_folder->read("out"), "old");
        write(true);
        QCOMPARE(m_folder->read("out"), "new");
        QCOMPARE(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
        QCOMPARE(QDir(m_folder->file("")).entryList(QDir::Files | QDir::Hidden), QStringList({"link", "out"}));
    }

    void aGrowingFileStaysUntilItsFirstWrite()
    {
        FileWriter writer(m_folder->write("out", "the old text"), never, FileWriter::Replacing::WithFirstWrite);
        QCOMPARE(m_folder->read("out"), "the old text");
        std::ostream(&writer) << "new" << std::flush;
        QCOMPARE(m_folder->read("out"), "new");
    }

    void aGrowingFileIsNotTakenByAnotherOutput()
    {
        const std::string path = m_folder->path("out");
        FileWriter writer(path, never, FileWriter::Replacing::WithFirstWrite);
        std::ostream(&writer) << "first" << std::flush;
        for (const OutputKind kind : {OutputKind::Plain, OutputKind::Recording, OutputKind::AlertsLog}) {
            QVERIFY_THROWS_EXCEPTION(UsageError, checkReplaceable({path, kind}));
        }
        QVERIFY_THROWS_EXCEPTION(std::runtime_error,
                                 FileWriter(path, never, FileWriter::Replacing::WithFirstWrite).finish());
        fs::rename(path, m_folder->path("moved"));
        writer.finish();
        QCOMPARE(m_folder->read("moved"), "first");
    }

    void aGrowingFileThatIsDeletedOrOverwrittenIsLost()
    {
        for (const char* other : {static_cast<const char*>(nullptr), "", "a longer text"}) {
            FileWriter writer(m_folder->path("out"), never, FileWriter::Replacing::WithFirstWrite);
            std::ostream(&writer) << "first" << std::flush;
            if (other == nullptr) {
                fs::remove(m_folder->path("out"));
            } else {
                m_folder->write("out", other);
            }
            QVERIFY_THROWS_EXCEPTION(std::runtime_error, writer.finish());
            QCOMPARE(writer.piecesWritten(), 0U);
        }
    }

    void aPipeIsNotWaitedForWithoutEnd()
    {
        const std::string pipe = makePipe();
        QCOMPARE(FileWriter(pipe, atOnce).error(), std::make_error_code(noReader));

        PipeReader reader(pipe);
        FileWriter writer(pipe, atOnce);
        std::ostream out(&writer);
        for (int line = 0; line < 100'000; ++line) {
            out << "a line of the output\n";
        }
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, writer.finish());
        QCOMPARE(writer.error(), std::make_error_code(readerStalled));
        QTRY_COMPARE(reader.text().count('\n'), static_cast<qsizetype>(writer.piecesWritten()));
        QVERIFY(reader.text().endsWith('\n'));
    }

    void halfALineSpoilsNoNewAlert()
    {
        Told told;
        AlertOutput log(m_folder->write("log", "{}\n{\"ti"), never, told.tell());
        log.alerted(alertOn("a"));
        log.finish();
        QVERIFY(m_folder->read("log").startsWith("{}\n{\"ti\n{\"time\""));
        QCOMPARE(log.problem(), "");
    }

    void aRotatedLogIsMadeAnew()
    {
        Told told;
        AlertOutput log(m_folder->path("log"), never, told.tell());
        log.alerted(alertOn("first"));
        QTRY_VERIFY(m_folder->read("log").contains("first"));
        fs::rename(m_folder->path("log"), m_folder->path("log.1"));
        log.alerted(alertOn("second"));
        log.finish();
        QCOMPARE(m_folder->read("log.1").count('\n'), 1);
        QVERIFY(m_folder->read("log").contains("second"));
    }

    void aFailedWriteIsToldAndTriedAgain()
    {
        const std::string path = m_folder->path("log");
        fs::create_symlink("/dev/full", path);
        Told told;
        AlertOutput log(path, never, told.tell());
        log.alerted(alertOn("kept"));
        QTRY_VERIFY(told.has("cannot write alerts to " + path + ": No space left"));
        fs::remove(path);
        QTRY_VERIFY(told.has("have been written"));
        log.finish();
        QCOMPARE(m_folder->read("log").count('\n'), 1);
        QCOMPARE(log.unwritten(), 0U);
        QVERIFY(!log.problem().empty());
    }

    void aLateReaderGetsAllAlerts()
    {
        const std::string pipe = makePipe();
        Told told;
        AlertOutput log(pipe, never, told.tell());
        for (int alert = 0; alert < 2000; ++alert) {
            log.alerted(alertOn("a"));
        }
        PipeReader reader(pipe);
        QTRY_COMPARE(reader.text().count('\n'), 2000);
        log.finish();
        QCOMPARE(log.problem(), "");
    }

    void whatAStalledReaderMissesIsToldAndCounted()
    {
        const std::string pipe = makePipe();
        PipeReader reader(pipe);
        Told told;
        constexpr std::size_t backlogBytes = 200'000;
        constexpr int raised = 10'000;
        AlertOutput log(pipe, [](Duration stalled) { return stalled >= 500ms; }, told.tell(), backlogBytes);
        for (int alert = 0; alert < raised; ++alert) {
            log.alerted(alertOn("a"));
        }
        QVERIFY(told.has("new ones are lost"));
        QTRY_VERIFY(told.has("its reader has stalled"));
        log.finish();
        QVERIFY(log.unwritten() > 0 && !log.problem().empty());
        QTRY_COMPARE(reader.text().count('\n'), raised - static_cast<qsizetype>(log.unwritten()));
    }

    void aLogInUseIsProtectedBeforeItsFirstAlert()
    {
        const std::string path = m_folder->path("log");
        std::optional<LogFile> log(path);
        QVERIFY_THROWS_EXCEPTION(UsageError, checkReplaceable({path}));
        QVERIFY_THROWS_EXCEPTION(UsageError, checkReplaceable({path, OutputKind::Recording}));
        QVERIFY_THROWS_NO_EXCEPTION(checkReplaceable({path, OutputKind::AlertsLog}));
        log.reset();
        QVERIFY_THROWS_NO_EXCEPTION(checkReplaceable({path}));
    }

    void theFilesThatAUrlNamesAreInputs()
    {
        const std::string key = m_folder->write("client.key", "secret");
        const std::string config = m_folder->write("kafka.conf", QByteArray::fromStdString("ssl.key.location=" + key));
        SourceSpec source;
        source.inputs = {"kafka://127.0.0.1:9092/sea?config=" + config, "sim:ocean", "north.csv?value=t"};
        QCOMPARE(filesReadBy(source), std::vector<std::string>({config, key, "north.csv"}));
    }

private:
    std::string makePipe() const
    {
        const std::string path = m_folder->path("pipe");
        mkfifo(path.c_str(), 0600);
        return path;
    }

    std::optional<ScratchFolder> m_folder;
};

QTEST_GUILESS_MAIN(OutputFilesTest)
#include "output_files_test.moc"
