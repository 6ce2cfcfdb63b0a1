// file_benchmark FOLDER: how fast CSV files are read, and in how much memory. It needs 4 GB in the folder.

#include "benchmarks/process_memory.h"
#include "engine/sources/collecting_output.h"
#include "engine/sources/inputs.h"

#include <QTemporaryDir>

#include <fmt/os.h>

#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <random>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

constexpr Time firstTime(1'700'000'000s);
constexpr std::size_t stations = 1000;

/// A hash of updates that depends on their order, to check what has been read.
struct Digest {
    void add(Time time, Readings readings)
    {
        hash = hash * 31 + static_cast<std::uint64_t>(time.time_since_epoch().count());
        hash = hash * 31 + std::hash<std::string_view>()({readings.bytes().data(), readings.bytes().size()});
        ++updates;
    }

    std::uint64_t updates = 0;
    std::uint64_t hash = 0;
};

enum class Style { Plain, Quoted, UnixTimes, DecimalCommas };

/// Row n is at second n / 1000, and has `width` readings with two decimals.
struct Table {
    std::size_t rows = 0;
    std::size_t width = 1;
    Style style = Style::Plain;

    static Time timeOf(std::size_t row) { return firstTime + row / stations * 1s; }

    std::vector<float> readingsOf(std::size_t row) const
    {
        std::minstd_rand random(static_cast<std::uint32_t>(row + 1));
        std::vector<float> readings(width);
        std::ranges::generate(readings, [&] { return static_cast<float>(random() % 10'000) / 100; });
        return readings;
    }

    std::string textOf(std::size_t row) const
    {
        const std::string time = style == Style::UnixTimes
                                     ? std::to_string(timeOf(row).time_since_epoch() / std::chrono::seconds(1))
                                     : formatTime(timeOf(row));
        const std::string_view quote = style == Style::Quoted ? "\"" : "";
        return fmt::format("{0}{1}{0},{0}buoy-{2}{0},{3}", quote, time, row % stations,
                           fmt::join(readingsOf(row), ","));
    }

    std::string withMarks(std::string text) const
    {
        if (style == Style::DecimalCommas) {
            std::ranges::replace(text, ',', ';');
            std::ranges::replace(text, '.', ',');
        }
        return text;
    }

    /// Writes the rows that `rowAt` gives for 0 to count - 1.
    void write(const std::string& path, std::size_t count, const std::function<std::size_t(std::size_t)>& rowAt) const
    {
        fmt::ostream out = fmt::output_file(path);
        out.print("{}", withMarks("time,station"));
        for (std::size_t column = 0; column < width; ++column) {
            out.print("{}v{}", withMarks(","), column);
        }
        for (std::size_t i = 0; i < count; ++i) {
            out.print("\n{}", withMarks(textOf(rowAt(i))));
        }
    }

    Digest digest() const
    {
        Digest digest;
        for (std::size_t row = 0; row < rows; ++row) {
            digest.add(timeOf(row), readingsOf(row));
        }
        return digest;
    }
};

class Digester final : public CollectingOutput {
public:
    Digester() : CollectingOutput(true, [] { return false; }, [](const std::string& /*note*/) {}) {}

    Digest digest;

private:
    void take(const SourceStep& step, Readings readings) override { digest.add(step.time, readings); }
};

/// Runs in a process of its own, so that the peak memory is that of reading the file alone.
void readAndReport(const std::string& input)
{
    const rlimit descriptors{1024, 1024};
    if (setrlimit(RLIMIT_NOFILE, &descriptors) != 0) {
        throw std::runtime_error("cannot limit the descriptors");
    }
    const double before = ownMebibytes("VmRSS");
    const Instant start = WallClock::now();
    Digester output;
    createSource({{input}, {{"v*"}, {}, {}}, {}})->run(output);
    fmt::print("{} {} {} {} {}", toSeconds(WallClock::now() - start), before, ownMebibytes("VmHWM"),
               output.digest.updates, output.digest.hash);
}

bool measure(std::string_view name, const std::string& input, const Table& table)
{
    double bytes = 0;
    for (const auto& entry : std::filesystem::directory_iterator(input)) {
        bytes += static_cast<double>(entry.file_size());
    }
    QProcess reader;
    reader.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    reader.start(programBeside("file_benchmark"), {"read", QString::fromStdString(input)});
    reader.waitForFinished(-1);
    const QByteArrayList words = reader.readAll().split(' ');
    const Digest expected = table.digest();
    const bool right =
        words.size() == 5 && words[3].toULongLong() == expected.updates && words[4].toULongLong() == expected.hash;
    const double allowance = static_cast<double>(table.rows * (2 * sizeof(float) * table.width + 32)) / (1 << 20);
    fmt::print("{}: {:.0f} MB at {:.0f} MB/s; peak {:.1f} MiB, {:.1f} more than before; twice the readings and 32 "
               "bytes an update are {:.1f}{}\n",
               name, bytes / 1e6, bytes / 1e6 / words.value(0).toDouble(), words.value(2).toDouble(),
               words.value(2).toDouble() - words.value(1).toDouble(), allowance, right ? "" : "; WRONG");
    return right;
}

bool run(const QString& parent)
{
    bool right = true;
    const auto inFolder = [&](std::string_view name, const Table& table,
                              const std::function<void(const std::string&)>& write) {
        const QTemporaryDir folder(parent + "/tidemark-XXXXXX");
        if (!folder.isValid()) {
            throw std::runtime_error("cannot make a folder in " + parent.toStdString());
        }
        write(folder.path().toStdString() + '/');
        sync();
        right = measure(name, folder.path().toStdString(), table) && right;
    };
    const auto oneFile = [&](std::string_view name, const Table& table, bool newestFirst) {
        const auto rowAt = [&](std::size_t i) {
            return newestFirst ? table.rows - (i / stations + 1) * stations + i % stations : i;
        };
        inFolder(name, table, [&](const std::string& folder) { table.write(folder + "all.csv", table.rows, rowAt); });
    };
    oneFile("one reading a row, in order", {5'600'000}, false);
    oneFile("ten times as many", {56'000'000}, false);
    oneFile("one reading a row, newest first", {5'600'000}, true);
    oneFile("one reading a row, quoted", {5'600'000, 1, Style::Quoted}, false);
    oneFile("one reading a row, decimal commas", {5'600'000, 1, Style::DecimalCommas}, false);
    oneFile("one reading a row, Unix times", {5'600'000, 1, Style::UnixTimes}, false);
    oneFile("100 readings a row, in order", {330'000, 100}, false);
    oneFile("100 readings a row, newest first", {330'000, 100}, true);

    static constexpr std::size_t files = 5000;
    const Table table{files * 1000};
    inFolder("5,000 files", table, [&](const std::string& folder) {
        for (std::size_t file = 0; file < files; ++file) {
            table.write(fmt::format("{}{:04}.csv", folder, file), table.rows / files,
                        [file](std::size_t i) { return i * files + file; });
        }
    });
    return right;
}

} // namespace
} // namespace tidemark

int main(int argc, char** argv)
{
    try {
        if (argc == 3 && argv[1] == std::string_view("read")) {
            tidemark::readAndReport(argv[2]);
            return 0;
        }
        if (argc != 2) {
            throw std::invalid_argument("usage: file_benchmark FOLDER");
        }
        return tidemark::run(argv[1]) ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << "file_benchmark: " << error.what() << '\n';
        return 1;
    }
}
