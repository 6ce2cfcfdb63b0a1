// live_benchmark [text] [links] [analysis] [datagrams] [overload]: how fast text is parsed, how many updates a second
// get from a sender process to results, the same by TCP with median.cu, the forecast and the checks, how long a
// datagram takes, and what three minutes of overload do to memory. With no argument it measures all five.

#include "benchmarks/live_benchmark.h"

#include "benchmarks/process_memory.h"
#include "engine/bench/floors.h"
#include "engine/bench/median_file.h"
#include "engine/bench/whole_job/result_log.h"
#include "engine/net/url.h"
#include "engine/pipeline/engine.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

#include <fmt/format.h>

#include <unistd.h>

#include <iostream>
#include <thread>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

void startSender(QProcess& sender, const QString& url, std::size_t cycles, std::size_t connections)
{
    sender.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    sender.start(programBeside("live_benchmark"), {"send", url, QString::number(cycles), QString::number(connections)});
    if (!sender.waitForReadyRead(60'000)) {
        throw std::runtime_error("the sender has not started");
    }
}

void startSending(QProcess& sender)
{
    sender.write("\n");
    sender.waitForBytesWritten();
}

QString portIn(const QString& text, const QString& before)
{
    return QRegularExpression(before + R"(listening on [\d.]+:(\d+))").match(text).captured(1);
}

/// The time runs from the sender's start signal until the last result is on the host.
bool timeLink(const Workload& workload, const std::string& input, std::size_t connections,
              const PredictionSettings& prediction = {})
{
    const std::size_t cycles = openBackend(BackendChoice::Auto)->info().onGpu ? 150 : 10;
    const std::size_t updates = workload.start.size() + cycles * workload.cycle.size();
    std::vector<double> rates;
    std::size_t checked = 0;
    std::size_t faults = 0;
    for (int round = 0; round < 3; ++round) {
        ResultLog log(workload, Quantiles::standard());
        Engine engine({.prediction = prediction}, {&log});
        const QString port = QString::fromStdString(openLink(engine, input));
        QProcess sender;
        startSender(sender, port.isEmpty() ? QString(input.c_str()) : "tcp://127.0.0.1:" + port, cycles, connections);
        const Instant start = WallClock::now();
        startSending(sender);
        if (!log.waitFor(updates) || !sender.waitForFinished() || sender.exitCode() != 0) {
            throw std::runtime_error(input + ": not all updates have arrived");
        }
        rates.push_back(static_cast<double>(updates) / toSeconds(log.lastSeen() - start));
        engine.stopSources();
        const Totals totals = engine.totals();
        const ResultLog::Verdict verdict = log.check(engine.stationNames());
        checked += verdict.checked;
        faults += verdict.wrong + (totals.received == updates && totals.updates == updates ? 0 : 1);
        faults += prediction.predictor.empty() ? 0 : updates - verdict.outputsChecked;
    }
    std::ranges::sort(rates);
    fmt::print("{}, {} connection(s): {:.0f} updates a second ({:.0f} to {:.0f}); 3 rounds of {}, {} results checked, "
               "{} faults\n",
               Url::schemeOf(input), connections, rates[1], rates.front(), rates.back(), updates, checked, faults);
    return faults == 0;
}

bool timeLinks(const Workload& workload)
{
    fmt::print("backend: {}\na copy by one core: {:.1f} GB/s\n", openBackend(BackendChoice::Auto)->info().description(),
               measureFloors(*openBackend(BackendChoice::Cpu)).hostCopyBytesPerSecond / 1e9);
    const std::array right = {timeLink(workload, "tcp-listen://127.0.0.1:0", 1),
                              timeLink(workload, "tcp-listen://127.0.0.1:0", 4),
                              timeLink(workload, fmt::format("shm://benchmark-{}", getpid()), 1)};
    return std::ranges::count(right, false) == 0;
}

bool timeAnalysis(const Workload& workload)
{
    const MedianFile median;
    PredictionSettings prediction;
    prediction.forecast = true;
    prediction.checks = true;
    prediction.predictor = median.path();
    fmt::print("with median.cu, the forecast and the checks:\n");
    return timeLink(workload, "tcp-listen://127.0.0.1:0", 4, prediction);
}

/// `--batch 1` makes the engine far slower than its three senders, which never pause.
bool watchOverload()
{
    const QString ring = QString("shm://overload-%1").arg(getpid());
    QProcess monitor;
    monitor.start(programBeside("tidemark"), {"run", "udp://127.0.0.1:0", "tcp-listen://127.0.0.1:0", ring, "--batch",
                                              "1", "--quiet", "--summary", "/dev/stdout"});
    monitor.setReadChannel(QProcess::StandardError);
    QString messages;
    while (messages.count("listening on") < 2 || !messages.contains("waiting for a producer")) {
        if (!monitor.waitForReadyRead()) {
            throw std::runtime_error("the monitor has not started: " + messages.toStdString());
        }
        messages += monitor.readAll();
    }
    const QStringList urls = {"udp://127.0.0.1:" + portIn(messages, "udp.*"),
                              "tcp://127.0.0.1:" + portIn(messages, "tcp.*"), ring};
    std::array<QProcess, 3> senders;
    for (int i = 0; i < urls.size(); ++i) {
        startSender(senders.at(i), urls[i], 1'000'000'000, 1);
    }
    std::ranges::for_each(senders, startSending);
    std::vector<double> sizes;
    while (sizes.size() < 9 && !monitor.waitForFinished(20'000)) {
        sizes.push_back(mebibytesOf(monitor, "VmRSS"));
    }
    for (QProcess& sender : senders) {
        sender.kill();
        sender.waitForFinished();
    }
    monitor.terminate();
    monitor.waitForFinished();
    const QJsonObject summary = QJsonDocument::fromJson(monitor.readAllStandardOutput()).object();
    const auto count = [&](const char* name) { return summary[name].toInteger(); };
    fmt::print("overload, resident MiB every 20 s: {:.1f}\nreceived {}, applied {}, skipped {}, dropped {}\n",
               fmt::join(sizes, " "), count("received"), count("updates"), count("skipped"), count("dropped"));
    return sizes.size() == 9 && count("updates") > 0 &&
           count("received") == count("updates") + count("skipped") + count("dropped");
}

bool run(const std::vector<std::string>& arguments)
{
    if (arguments.size() == 4 && arguments[0] == "send") {
        sendCycles(arguments[1], std::stoul(arguments[2]), std::stoul(arguments[3]));
        return true;
    }
    const std::unique_ptr<Backend> host = openBackend(BackendChoice::Cpu);
    const Workload workload = standardCycle(*host);
    fmt::print("processor: {}\n", host->info().device);
    bool right = true;
    for (const std::string& part : arguments.empty()
                                       ? std::vector<std::string>{"text", "links", "analysis", "datagrams", "overload"}
                                       : arguments) {
        if (part == "text") {
            right = timeTextFormats(workload) && right;
        } else if (part == "links") {
            right = timeLinks(workload) && right;
        } else if (part == "analysis") {
            right = timeAnalysis(workload) && right;
        } else if (part == "datagrams") {
            right = timeDatagrams(workload) && right;
        } else if (part == "overload") {
            right = watchOverload() && right;
        } else {
            throw std::invalid_argument("usage: live_benchmark [text] [links] [analysis] [datagrams] [overload]");
        }
    }
    return right;
}

} // namespace

std::string openLink(Engine& engine, const std::string& input)
{
    engine.addSource({{input}, {}, {}});
    for (int tries = 0; tries < 500 && engine.sources().front().state != SourceStatus::State::Running; ++tries) {
        std::this_thread::sleep_for(10ms);
    }
    return portIn(engine.sources().front().activity.c_str(), "").toStdString();
}

} // namespace tidemark

int main(int argc, char** argv)
{
    try {
        return tidemark::run({argv + 1, argv + argc}) ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << "live_benchmark: " << error.what() << '\n';
        return 1;
    }
}
