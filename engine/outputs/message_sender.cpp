#include "engine/outputs/message_sender.h"

#include "engine/net/link_error.h"

#include <pthread.h>

#include <csignal>
#include <utility>

namespace tidemark {
namespace {

bool fillsSendQueue(const Messages& pending)
{
    constexpr std::size_t mostMessages = 8192;
    constexpr std::size_t mostBytes = std::size_t{1} << 20;
    return pending.size() >= mostMessages || pending.from(0).size() >= mostBytes;
}

} // namespace

MessageSender::MessageSender(std::string title, std::unique_ptr<Destination> destination, RetryPolicy retry,
                             OnNote onNote, const Clock& clock)
    : m_title(std::move(title)), m_destination(std::move(destination)), m_retry(retry), m_onNote(std::move(onNote)),
      m_clock(clock), m_queue(fillsSendQueue, clock), m_thread([this](const std::stop_token& token) { run(token); })
{
}

bool MessageSender::put(std::string_view station, std::string_view message, const StopCheck& giveUp)
{
    ++m_offered;
    return m_queue.push([&](Messages& pending) { pending.add(station, message); }, giveUp);
}

void MessageSender::finish(const StopCheck& giveUp)
{
    m_queue.close();
    if (m_offered > 0) {
        m_queue.waitUntilConsumerDone(giveUp);
    }
    m_thread = {};
}

std::string MessageSender::problem() const
{
    if (!m_failed && unsent() == 0) {
        return {};
    }
    return m_title + ": " + (m_cause.empty() ? "the other end did not take them in time" : m_cause);
}

void MessageSender::run(const std::stop_token& token)
{
    pthread_setname_np(pthread_self(), "sender");
    sigset_t brokenPipe;
    sigemptyset(&brokenPipe);
    sigaddset(&brokenPipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &brokenPipe, nullptr);

    const std::stop_callback wakeOnStop(token, [this] { m_queue.close(); });
    const StopCheck stop = [&token] { return token.stop_requested(); };
    const Instant start = m_clock.now();
    std::uint64_t sentAtLastError = 0;
    try {
        for (Backoff backoff;; sleepFor(backoff.next(), stop)) {
            try {
                connectAndSendAll(stop);
                break;
            } catch (const LinkError& error) {
                const bool refused = dynamic_cast<const Refused*>(&error) != nullptr && !m_retry.retriesRefusals;
                if (refused ||
                    (sent() == 0 && m_clock.now() - start > m_retry.firstMessageTimeout.value_or(Duration::max()))) {
                    throw;
                }
                m_destination->close();
                setDown(true, error.what());
            }
            if (std::exchange(sentAtLastError, sent()) < sent()) {
                m_mayHaveLost = m_destination->losesOnError();
                backoff.reset();
            }
        }
    } catch (const Stopped&) { // NOLINT(bugprone-empty-catch): what is left shows as unsent
    } catch (const std::exception& error) {
        m_cause = error.what();
        m_failed = true;
    }
    m_destination->close();
    m_queue.markConsumerDone();
}

void MessageSender::connectAndSendAll(const StopCheck& stop)
{
    m_destination->open(stop);
    // After a reconnection, this starts with the messages that the broken connection left unsent.
    do {
        throwIfStopped(stop);
        if (m_done < m_sending.size()) {
            m_destination->send(m_sending, m_done, stop);
            setDown(false, {});
        } else {
            m_destination->idle();
        }
        m_sentBefore += m_done.exchange(0);
    } while (m_queue.take(m_sending, m_clock.now() + pollInterval));
    try {
        m_destination->finish(stop);
    } catch (const LinkError& error) { // No message is left to send again, so reconnecting would not help.
        throw std::runtime_error(error.what());
    } catch (const Stopped&) {
        throw std::runtime_error("the other end has not taken the last of what was sent");
    }
}

void MessageSender::setDown(bool down, const std::string& cause)
{
    const bool wasDown = m_down.exchange(down);
    if (down && (std::exchange(m_cause, cause) != cause || !wasDown)) {
        m_onNote(m_title + ": " + cause + "; trying again");
    } else if (wasDown && !down) {
        m_onNote(m_title + ": connected");
    }
}

bool StallDetector::stalled()
{
    const Instant now = m_clock.now();
    if (const std::uint64_t progress = m_sender.progress(); std::exchange(m_lastProgress, progress) != progress) {
        m_since = now;
    }
    return now - m_since > m_timeout;
}

} // namespace tidemark
