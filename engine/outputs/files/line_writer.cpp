#include "engine/outputs/files/line_writer.h"

#include "engine/core/begin_thread.h"
#include "engine/net/waiting.h"

#include <pthread.h>

#include <algorithm>
#include <csignal>

namespace tidemark {

LineWriter::LineWriter(LogFile file, std::size_t mostBacklogBytes, OnTrouble onTrouble, const Clock& clock)
    : m_onTrouble(std::move(onTrouble)), m_clock(clock), m_file(std::move(file)), m_lastProgress(clock.now()),
      m_queue([this, mostBacklogBytes](const std::string& /*pending*/) { return m_backlogBytes >= mostBacklogBytes; },
              clock),
      m_thread([this](const std::stop_token& stop) { run(stop); })
{
}

bool LineWriter::add(std::string_view lines, const GivesUp& givesUp)
{
    m_added += std::ranges::count(lines, '\n');
    const auto append = [&](std::string& pending) {
        if (m_backlogBytes.fetch_add(lines.size()) == 0) {
            m_lastProgress = m_clock.now();
        }
        pending += lines;
    };
    return m_queue.push(append, [&] { return stalled() >= stallTime || givesUp(stalled()); });
}

void LineWriter::flush(const GivesUp& givesUp)
{
    // The first failure may be that of an attempt which began before this call.
    const std::uint64_t mostFailures = m_failures + 2;
    // A log that takes its lines at once gets them even if it is time to give up.
    const Instant earliest = m_clock.now() + 2 * pollInterval;
    while (m_backlogBytes > 0 && m_failures < mostFailures && m_thread.joinable() &&
           (m_clock.now() < earliest || !givesUp(stalled()))) {
        m_clock.waitUntil(m_attempted, m_clock.now() + pollInterval);
    }
}

void LineWriter::finish(const GivesUp& givesUp)
{
    flush(givesUp);
    m_thread = {};
}

void LineWriter::run(const std::stop_token& stop)
{
    beginThread("log");
    sigset_t failedWrites;
    sigemptyset(&failedWrites);
    sigaddset(&failedWrites, SIGPIPE);
    sigaddset(&failedWrites, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &failedWrites, nullptr);

    const std::stop_callback wakeOnStop(stop, [this] { m_queue.close(); });
    for (std::string taken; !stop.stop_requested() && m_queue.take(taken);) {
        std::size_t begun = 0;
        for (std::string_view lines = taken; !lines.empty() && !stop.stop_requested();) {
            writeSome(lines, begun);
            m_queue.notifyProducer();
            m_attempted.notify();
        }
    }
    m_queue.markConsumerDone();
}

/// Removes the lines that it completes. `begun` is how much of the first of the others has been written.
void LineWriter::writeSome(std::string_view& lines, std::size_t& begun)
{
    try {
        begun = m_file.prepare() ? begun : 0;
        std::string_view rest = lines.substr(begun);
        if (m_file.writeSome(rest)) {
            m_lastProgress = m_clock.now();
        } else if (stalled() >= stallTime) {
            setTrouble(std::make_error_code(readerStalled));
        }
        const std::string_view written = lines.substr(0, lines.size() - rest.size());
        const std::size_t whole = written.rfind('\n') + 1; // npos + 1 is 0.
        begun = written.size() - whole;
        lines.remove_prefix(whole);
        m_written += std::ranges::count(written, '\n');
        m_backlogBytes -= whole;
        if (m_backlogBytes == 0) {
            setTrouble({});
        }
    } catch (const std::system_error& error) {
        noteError(error.code());
        std::this_thread::sleep_for(pollInterval);
    }
}

void LineWriter::noteError(std::error_code error)
{
    m_lastError = static_cast<std::errc>(error.value());
    // A script that opens the pipe anew for each line is away only for moments.
    if (error != noReader || stalled() >= stallTime) {
        setTrouble(error);
    }
    m_failures += error == noReader ? 0 : 1;
}

void LineWriter::setTrouble(std::error_code trouble)
{
    if (trouble == readerStalled) {
        m_lastError = readerStalled;
    }
    if (std::exchange(m_trouble, trouble) != trouble) {
        m_onTrouble(trouble);
    }
}

} // namespace tidemark
