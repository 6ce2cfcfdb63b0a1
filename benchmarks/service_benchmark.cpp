// Measures `tidemark serve` as a user runs it:
//
//     service_benchmark FOLDER [restart] [writes] [size] [kills] [month]
//
// FOLDER must be on the disk in question, and have room for 11 GB. `size` needs TIDEMARK_TEST_DATA.

#include "benchmarks/process_memory.h"
#include "engine/core/clock.h"

#include <QCoreApplication>
#include <QDirIterator>
#include <QTemporaryDir>
#include <fmt/format.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <map>
#include <random>
#include <thread>

using namespace tidemark;
using namespace std::chrono_literals;

namespace {

void require(bool holds, const std::string& what)
{
    if (!holds) {
        throw std::runtime_error(what);
    }
}

QByteArray contentsOf(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

double bytesIn(const QString& folder)
{
    double bytes = 0;
    for (QDirIterator each(folder, QDir::Files); each.hasNext();) {
        bytes += static_cast<double>(each.nextFileInfo().size());
    }
    return bytes;
}

class Program : public QProcess {
public:
    explicit Program(const QStringList& arguments)
    {
        setStandardErrorFile(nullDevice());
        start(programBeside("tidemark"), arguments);
        require(waitForStarted(), "tidemark does not start");
    }

    ~Program() override { end(); }

    void end()
    {
        kill();
        waitForFinished(-1);
    }

    void send(const QByteArray& bytes)
    {
        write(bytes);
        while (bytesToWrite() > 0 && waitForBytesWritten(-1)) {
        }
    }

    QByteArray finish()
    {
        closeWriteChannel();
        waitForFinished(-1);
        require(exitStatus() == NormalExit && exitCode() == 0,
                "tidemark " + arguments().join(' ').toStdString() + " failed");
        return readAllStandardOutput();
    }
};

QByteArrayList rowsOf(const QStringList& arguments)
{
    return Program(arguments).finish().trimmed().split('\n').mid(1);
}

void dropFromPageCache(const QString& folder)
{
    for (QDirIterator each(folder, QDir::Files); each.hasNext();) {
        if (QFile file(each.next()); file.open(QIODevice::ReadOnly)) {
            fdatasync(file.handle());
            posix_fadvise(file.handle(), 0, 0, POSIX_FADV_DONTNEED);
        }
    }
}

/// Each start follows a kill, and its first row is compared with that of a run without a store.
void measureRestart(const QString& store)
{
    const QString input = "sim:uniform?stations=1024&readings=1024&period=3ms";
    const QStringList serve = {"serve", input, "--store", store};
    const Instant began = WallClock::now();
    for (const Program filling(serve + QStringList("--quiet")); bytesIn(store) < 10e9;) {
        require(WallClock::now() - began < 10min, "the store does not fill");
        std::this_thread::sleep_for(100ms);
    }
    fmt::print("filling the store: {:.0f} MB/s\n", bytesIn(store) / 1e6 / toSeconds(WallClock::now() - began));

    std::vector<double> seconds;
    std::mt19937 random(1);
    for (int i = 0; i < 5; ++i) {
        dropFromPageCache(store);
        const Instant start = WallClock::now();
        Program program(serve);
        QByteArray rows;
        while (rows.count('\n') < 2 && program.waitForReadyRead(60'000)) {
            rows += program.readAllStandardOutput();
        }
        seconds.push_back(toSeconds(WallClock::now() - start));
        program.waitForFinished(static_cast<int>(200 + random() % 500));
        program.end();

        const QByteArray first = rows.split('\n').value(1);
        const QString time = first.split(',').front();
        require(rowsOf({"run", input, "--from", time, "--to", time}) == QByteArrayList{first},
                "the first row is wrong");
        require(time > "2026-01-01T00:00:10", "it has not gone on from the store");
    }
    std::ranges::sort(seconds);
    fmt::print("restart to the first result, store of {:.1f} GB: median {:.2f} s, longest {:.2f} s\n",
               bytesIn(store) / 1e9, seconds[2], seconds.back());
}

/// By the kernel's count for the process, and for the whole device if it has one.
std::pair<double, double> bytesWritten(const QProcess& process, const QString& folder)
{
    const QByteArray io = contentsOf(QString("/proc/%1/io").arg(process.processId()));
    struct stat status = {};
    stat(QFile::encodeName(folder), &status);
    const QByteArray device =
        contentsOf(QString("/sys/dev/block/%1:%2/stat").arg(major(status.st_dev)).arg(minor(status.st_dev)));
    const QByteArrayList words = io.simplified().split(' ');
    return {words.value(words.indexOf("write_bytes:") + 1).toDouble(),
            512 * device.simplified().split(' ').value(6).toDouble()};
}

void measureWrites(const QString& store)
{
    constexpr int firstMeasured = 100;
    constexpr int updates = firstMeasured + 1200;
    Program program({"serve", "-", "--store", store, "--quiet", "--checks", "--forecast", "1m"});
    std::mt19937 random(1);
    std::pair<double, double> before;
    Instant next = WallClock::now();
    for (int i = 0; i < updates; ++i) {
        std::this_thread::sleep_until(next += 100ms);
        if (i == firstMeasured) {
            sync();
            before = bytesWritten(program, store);
        }
        program.send(QByteArray::fromStdString(
            fmt::format("buoy{},{:.2f}\n", i % 50, 15 + static_cast<double>(random() % 500) / 100)));
    }
    const std::pair<double, double> after = bytesWritten(program, store);
    program.finish();
    require(rowsOf({"run", store}).size() == updates, "the store lacks updates");

    const double gigabytesAWeek = toSeconds(7 * 24h) / toSeconds((updates - firstMeasured) * 100ms) / 1e9;
    fmt::print("written at 10 updates a second: {:.2f} GB a week by the process, {:.2f} by its device; {:.0f} bytes "
               "stored an update\n",
               (after.first - before.first) * gigabytesAWeek, (after.second - before.second) * gigabytesAWeek,
               bytesIn(store) / updates);
}

void measureSize(const QString& store)
{
    const QString input = qEnvironmentVariable("TIDEMARK_TEST_DATA") + "/ndbc/latest_obs";
    if (!QFileInfo::exists(input)) {
        fmt::print("latest_obs: not measured, since TIDEMARK_TEST_DATA does not have it\n");
        return;
    }
    const QByteArrayList rows = rowsOf({"serve", input, "--variables", "all", "--store", store});
    require(!rows.empty() && rowsOf({"run", store}) == rows, "the replay differs");
    fmt::print("latest_obs, {} updates: {:.2f} MB in a store, {:.2f} times the gzipped text\n", rows.size(),
               bytesIn(store) / 1e6, bytesIn(store) / bytesIn(input));
}

/// Stations come and go: `active` of them report in each round, and each stays for `rounds` rounds.
QByteArray roundOfReports(int round, int active, int rounds, std::mt19937& random)
{
    constexpr std::int64_t firstSecond = 1'700'000'000;
    constexpr std::int64_t secondsARound = 300;
    std::string text = round == 0 ? "time,station,value\n" : "";
    for (int place = 0; place < active; ++place) {
        fmt::format_to(std::back_inserter(text), "{},s{}-{},{:.2f}\n",
                       firstSecond + round * secondsARound + place * secondsARound / active, place,
                       (round + place) / rounds, place % 7 + static_cast<double>(random() % 200) / 100);
    }
    return QByteArray::fromStdString(text);
}

QStringList analysis()
{
    return {"--expire", "1h", "--forecast", "1h", "--station-forecast", "1h", "--checks", "--flags"};
}

/// The file grows all the while, by pieces that end anywhere. The store is replayed after every kill.
void measureKills(const QString& store)
{
    constexpr int kills = 100;
    std::mt19937 random(1);
    QByteArray text;
    for (int round = 0; round < 1000; ++round) {
        text += roundOfReports(round, 60, 200, random);
    }
    QFile whole(store + "-whole.csv");
    QFile log(store + ".csv");
    require(whole.open(QIODevice::WriteOnly) && whole.write(text) == text.size() && whole.flush() &&
                log.open(QIODevice::WriteOnly | QIODevice::Unbuffered),
            "cannot write the log");
    const QByteArrayList unbroken =
        rowsOf(QStringList{"run", whole.fileName(), "--follow", "--for", "5s"} + analysis());
    require(unbroken.size() + 1 == text.count('\n'), "the unbroken run is not complete");

    const QStringList serve =
        QStringList{"serve", log.fileName(), "--follow", "--store", store, "--quiet"} + analysis();
    int equal = 0;
    qsizetype stored = 0;
    for (int kill = 0; kill <= kills; ++kill) {
        const bool isLast = kill == kills;
        Program program(isLast ? serve + QStringList{"--for", "5s"} : serve);
        const Instant end = WallClock::now() + (kill == 0 ? 3s : 0s) + random() % 1500 * 1ms;
        while (!isLast && WallClock::now() < end) {
            log.write(text.mid(log.size(), static_cast<qsizetype>(random() % 400)));
            std::this_thread::sleep_for(10ms);
        }
        if (isLast) {
            log.write(text.mid(log.size()));
            program.finish();
        }
        program.end();
        const QByteArrayList replay = rowsOf(QStringList{"run", store} + analysis());
        const bool isEqual =
            replay == unbroken.first(isLast ? unbroken.size() : std::min(replay.size(), unbroken.size()));
        equal += isEqual && replay.size() >= std::exchange(stored, replay.size()) ? 1 : 0;
    }
    fmt::print("{} kills and a last run: {} of {} replays equal the unbroken run, of {} rows\n", kills, equal,
               kills + 1, unbroken.size());
    require(equal == kills + 1, "a replay differs");
}

void measureMonth(const QString& store)
{
    constexpr int roundsADay = 288;
    constexpr int active = 1000;
    constexpr int roundsOfAStation = 24;
    Program program(QStringList{"serve", "-", "--store", store, "--keep", "2d", "--quiet"} + analysis());
    std::mt19937 random(1);
    std::array<double, 3> memory = {};
    std::array<double, 3> disk = {};
    for (int round = 0; round < 30 * roundsADay; ++round) {
        program.send(roundOfReports(round, active, roundsOfAStation, random));
        const std::size_t third = round / roundsADay / 10;
        memory.at(third) = std::max(memory.at(third), mebibytesOf(program, "VmRSS"));
        disk.at(third) = std::max(disk.at(third), bytesIn(store) / (1 << 20));
    }
    program.finish();
    const double days = static_cast<double>(rowsOf({"run", store}).size()) / roundsADay / active;
    require(days >= 2, "the store has less than it was to keep");
    fmt::print("a month of {} stations, {} at a time, peaks of each ten days: memory {:.0f} MiB, disk {:.0f} MiB; "
               "{:.1f} days kept\n",
               30 * roundsADay * active / roundsOfAStation, active, fmt::join(memory, ", "), fmt::join(disk, ", "),
               days);
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const std::map<QString, void (*)(const QString&)> parts = {{"restart", measureRestart},
                                                               {"writes", measureWrites},
                                                               {"size", measureSize},
                                                               {"kills", measureKills},
                                                               {"month", measureMonth}};
    try {
        const QStringList arguments = QCoreApplication::arguments();
        require(arguments.size() >= 2, "usage: service_benchmark FOLDER [restart] [writes] [size] [kills] [month]");
        const QStringList all = {"restart", "writes", "size", "kills", "month"};
        for (const QString& part : arguments.size() > 2 ? arguments.mid(2) : all) {
            const QTemporaryDir folder(arguments[1] + "/service");
            require(parts.contains(part) && folder.isValid(), "no such part, or the folder cannot be written");
            parts.at(part)(folder.filePath("store"));
            std::fflush(stdout);
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
