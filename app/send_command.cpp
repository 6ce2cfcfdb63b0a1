#include "app/commands.h"

#include "app/output_file.h"
#include "app/qt_application.h"
#include "app/signals.h"
#include "app/stall_limits.h"
#include "app/standard_error.h"
#include "engine/outputs/encoding_output.h"
#include "engine/outputs/files/file_identity.h"
#include "engine/outputs/files/file_writer.h"
#include "engine/outputs/files/output_guard.h"
#include "engine/outputs/message_sender.h"
#include "engine/sources/inputs.h"
#include "engine/sources/live/pipe_source.h"

#include <fmt/format.h>

#include <unistd.h>

#include <ostream>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

/// After a request to stop, the updates already read get this long to be sent.
constexpr Duration flushTimeout = 2s;

class SenderOutput final : public EncodingOutput {
public:
    SenderOutput(MessageSender& sender, SendingStyle style, bool strict, const StopCheck& stop)
        : EncodingOutput(
              style, strict, [&sender, stop] { return sender.failed() || stop(); }, printMessage),
          m_sender(sender)
    {
    }

    const StopCheck& giveUp() const { return m_giveUp; }

    Receipt receipt() override
    {
        // After giving up, messages are left out of the queue, of which the sender's receipt does not tell.
        return [this, queued = m_sender.receipt()] { return m_giveUp() ? Delivery::Failed : queued(); };
    }

private:
    void write(std::string_view series, std::string_view message, bool untimely) override
    {
        m_sender.put(series, message, m_giveUp, untimely);
    }

    MessageSender& m_sender;
    Instant m_end = Instant::max();
    const StopCheck m_giveUp = [this] {
        m_end = stopping() ? std::min(m_end, WallClock::now() + flushTimeout) : m_end;
        return WallClock::now() >= m_end;
    };
};

void printCounts(std::uint64_t sent, CollectingOutput& output)
{
    output.finishMessages();
    const std::uint64_t dropped = output.droppedUpdates() + output.updates() - sent;
    const std::uint64_t refused = output.refusedSenders();
    const std::uint64_t overflows = output.overflowedReadings();
    printMessage(
        fmt::format("sent: {}, skipped: {}{}{}{}", sent, output.skippedRows(),
                    dropped > 0 ? fmt::format(", dropped: {}", dropped) : "",
                    refused > 0 ? fmt::format(", senders turned away or disconnected: {}", refused) : "",
                    overflows > 0 ? fmt::format(", readings too large for --precision single: {}", overflows) : ""));
}

SendingStyle styleOf(const SendOptions& options, WireFormat usual)
{
    return {options.format.value_or(usual), !options.noTimes, options.source.speed.value_or(maxSpeed), false,
            options.engine.precision};
}

void checkFile(const SendOptions& options, WireFormat format)
{
    const std::string& path = options.destination;
    if (path == "-") {
        if (format == WireFormat::Binary && isatty(STDOUT_FILENO) != 0) {
            throw UsageError(
                "--format binary is not for a terminal; redirect standard output, or give --to FILE.frames");
        }
        checkStandardOutput(filesReadBy(options.source));
        return;
    }
    if (format != (path.ends_with(".frames") ? WireFormat::Binary : WireFormat::Json)) {
        throw UsageError("--format does not go with the extension of " + path);
    }
    checkOutputFiles({{path}}, filesReadBy(options.source));
    checkNotReplaced(path, options.force);
}

void sendToFile(const SendOptions& options, const StopCheck& stop)
{
    const std::string& path = options.destination;
    const SendingStyle style = styleOf(options, path.ends_with(".frames") ? WireFormat::Binary : WireFormat::Json);
    checkFile(options, style.format);
    // A new file, and one that fills in real time, can be followed while it grows and survives a crash.
    std::error_code missing;
    const bool grows = isLive(options.source) || style.speed != maxSpeed || !std::filesystem::exists(path, missing);
    FileWriter file(path == "-" ? standardOutput : path, givesUpOnStandardOutput,
                    grows ? FileWriter::Replacing::WithFirstWrite : FileWriter::Replacing::WhenWhole);
    std::ostream out(&file);
    StreamOutput output(out, style, options.source.strict, stop, printMessage);
    try {
        createSource(options.source)->run(output);
    } catch (const std::exception&) {
        out.flush();
        throw;
    }
    const bool written = !out.flush().fail();
    if (file.error() != std::errc::broken_pipe) { // A reader that has seen enough, such as head, is no failure.
        printCounts(written || grows ? file.piecesWritten() : 0, output);
        file.finish();
    }
}

void sendToPeer(const SendOptions& options, const std::optional<Url>& url, const StopCheck& stop)
{
    SendingStyle style = styleOf(options, url && url->scheme == "shm" ? WireFormat::Binary : WireFormat::Json);
    if (url && url->scheme == "serial" && style.format == WireFormat::Binary) {
        style.format = WireFormat::CheckedBinary;
    }
    std::unique_ptr<Destination> destination =
        url ? createDestination(*url, {style.format}) : createPipeDestination(options.destination);
    style.marksUntimely = destination->keepsLastMessages();
    // A live input waits for its destination without limit. A file times out, so that a wrong address is reported.
    MessageSender sender(url ? url->title() : options.destination, std::move(destination),
                         {isLive(options.source) ? std::nullopt : std::optional<Duration>(5s)}, printMessage);
    SenderOutput output(sender, style, options.source.strict, stop);
    try {
        createSource(options.source)->run(output);
    } catch (const std::exception&) {
        StallDetector stall(sender, flushTimeout);
        sender.finish([&] { return stall.stalled() || output.giveUp()(); });
        throw;
    }
    sender.finish(output.giveUp());
    printCounts(sender.sent(), output);
    if (sender.mayHaveLost()) {
        printMessage("the connection broke on the way, so some of those sent may not have arrived");
    }
    if (!sender.problem().empty()) {
        throw std::runtime_error("not all updates were sent: " + sender.problem());
    }
}

} // namespace

ExitStatus execute(const SendOptions& options)
{
    const std::string& to = options.destination;
    const bool isUrl = to.find("://") != std::string::npos;
    const bool isFile =
        !isUrl && (to == "-" || to.ends_with(".jsonl") || to.ends_with(".ndjson") || to.ends_with(".frames"));
    if (!isUrl && !isFile && !isPipe(to)) {
        throw UsageError("--to takes a URL, a named pipe, -, or a file that ends in .jsonl or .frames");
    }
    if (options.source.inputs.size() > 1 && isLive(options.source)) {
        throw UsageError("send takes a live input only by itself; start one send for each");
    }
    if (!isUrl && !isFile && isAmongInputs(to, filesReadBy(options.source))) {
        throw UsageError(to + " is among the inputs, so what is sent would be read again");
    }
    const ColumnChoice& columns = options.source.columns;
    if (options.format == WireFormat::Csv && (!columns.variables.empty() || !columns.group.empty())) {
        refuseSeriesInCsv();
    }
    inspect(options.source);
    const QtApplication application(QtApplication::Display::NoWidgets);
    catchSignals();

    const StopCheck stop = [end = startTimeLimit(options.stopAfter)] {
        return interrupted() || WallClock::now() >= end;
    };
    if (isFile) {
        sendToFile(options, stop);
    } else {
        sendToPeer(options, isUrl ? std::optional(Url::parse(to)) : std::nullopt, stop);
    }
    return ExitStatus::Done;
}

} // namespace tidemark
