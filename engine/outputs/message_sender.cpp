#include "engine/outputs/message_sender.h"

#include "engine/core/begin_thread.h"
#include "engine/core/text.h"
#include "engine/net/link_error.h"

#include <fmt/format.h>

#include <pthread.h>

#include <csignal>
#include <utility>

namespace tidemark {
namespace {

bool fillsSendQueue(std::size_t mostBytes, const Messages& pending)
{
    return pending.size() >= mostBytes / 128 || pending.from(0).size() >= mostBytes;
}

} // namespace

MessageSender::MessageSender(std::string title, std::unique_ptr<Destination> destination, RetryPolicy retry,
                             OnNote onNote, const Clock& clock)
    : m_title(std::move(title)), m_destination(std::move(destination)), m_retry(retry), m_onNote(std::move(onNote)),
      m_clock(clock), m_queue(std::bind_front(fillsSendQueue, retry.queueBytes), clock),
      m_stall(*this, std::chrono::seconds(10), clock), m_thread([this](const std::stop_token& token) { run(token); })
{
}

bool MessageSender::put(std::string_view station, std::string_view message, const StopCheck& giveUp, bool untimely)
{
    ++m_offered;
    const auto append = [&](Messages& pending) { pending.add(station, message, untimely); };
    const auto whileFull = [this, &giveUp] {
        noteStall();
        return giveUp && giveUp();
    };
    if (m_queue.push(append, whileFull)) {
        ++m_queued;
        return true;
    }
    if (!m_failed && isNews("full")) {
        m_onNote(m_title + ": the other end takes nothing and the queue is full, so messages are being discarded");
    }
    return false;
}

void MessageSender::finish(const StopCheck& giveUp)
{
    m_queue.close();
    if (m_offered > 0) {
        m_queue.waitUntilConsumerDone([&] {
            noteStall();
            return giveUp && giveUp();
        });
    }
    m_thread = {};
}

/// It goes by whole batches, since a destination may take the messages of one out of order.
Receipt MessageSender::receipt() const
{
    return [this, queued = m_queued.load()] {
        if (m_failed) {
            return Delivery::Failed;
        }
        return m_doneBefore >= queued ? Delivery::Arrived : Delivery::OnItsWay;
    };
}

std::string MessageSender::problem() const
{
    if (!m_failed && unsent() == m_discarded) {
        return m_discarded == 0
                   ? ""
                   : fmt::format("{}: {} discarded, the last because {}", m_title, m_discarded, m_discardCause);
    }
    return m_title + ": " + (m_cause.empty() ? "the other end did not take them in time" : m_cause);
}

bool MessageSender::isNews(const std::string& cause)
{
    const Instant now = m_clock.now();
    const std::scoped_lock lock(m_toldMutex);
    std::erase_if(m_told, [now](const auto& told) { return now - told.second >= std::chrono::minutes(1); });
    constexpr std::size_t mostCauses = 20;
    return m_told.size() < mostCauses && m_told.try_emplace(cause, now).second;
}

void MessageSender::noteStall()
{
    if (m_stall.stalled() && !m_down && isNews("stalled")) {
        m_onNote(m_title + ": the other end has taken nothing for over 10 s");
    }
}

void MessageSender::countDiscarded(std::string_view station, std::size_t bytes, const std::string& cause)
{
    ++m_discarded;
    m_discardCause = cause;
    if (isNews(cause)) {
        m_onNote(fmt::format("{}: discarded a message of {} bytes for {}, because {}", m_title, bytes,
                             SeriesName::unpack(station).quoted(), cause));
    }
}

void MessageSender::run(const std::stop_token& token)
{
    beginThread("sender");
    sigset_t brokenPipe;
    sigemptyset(&brokenPipe);
    sigaddset(&brokenPipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &brokenPipe, nullptr);

    const std::stop_callback wakeOnStop(token, [this] { m_queue.close(); });
    m_destination->setOnDiscard(std::bind_front(&MessageSender::countDiscarded, this));
    try {
        sendWithRetries([&token] { return token.stop_requested(); });
    } catch (const Stopped&) { // NOLINT(bugprone-empty-catch): what is left shows as unsent
    } catch (const std::exception& error) {
        m_cause = error.what();
        m_failed = true;
        if (m_retry.retriesRefusals && !token.stop_requested()) { // Such a caller goes on, and reports only at its end.
            m_onNote(m_title + ": " + m_cause + "; nothing more is sent");
        }
    }
    m_destination->close();
    m_queue.markConsumerDone();
}

void MessageSender::sendWithRetries(const StopCheck& stop)
{
    Instant failingSince = m_clock.now();
    std::uint64_t doneAtLastError = 0;
    Duration askedWait{};
    for (Backoff backoff;; sleepFor(std::max(backoff.next(), askedWait), stop)) {
        try {
            connectAndSendAll(stop);
            return;
        } catch (const LinkError& error) {
            failingSince = doneAtLastError < done() ? m_clock.now() : failingSince;
            const bool overdue = m_clock.now() - failingSince > m_retry.firstMessageTimeout.value_or(Duration::max());
            // Once a message has been taken, the address and the login are right, and a refusal is likely to pass.
            const bool refused = dynamic_cast<const Refused*>(&error) != nullptr && !m_retry.retriesRefusals;
            if ((refused && (sent() == 0 || overdue)) || (done() == 0 && overdue)) {
                throw;
            }
            m_destination->close();
            setDown(true, error.what());
            askedWait = error.retryAfter();
        }
        if (std::exchange(doneAtLastError, done()) < done()) {
            m_mayHaveLost = m_destination->losesOnError();
            if (m_mayHaveLost && isNews("broken")) {
                m_onNote(m_title + ": the last messages before the break may not have arrived");
            }
            backoff.reset();
        }
    }
}

void MessageSender::connectAndSendAll(const StopCheck& stop)
{
    m_destination->open(stop);
    if (m_destination->wantsLaterMessages()) {
        takeLaterMessages();
    }
    // After a reconnection, this starts with the messages that the broken connection left unsent.
    do {
        throwIfStopped(stop);
        if (m_done < m_sending.size()) {
            m_destination->send(m_sending, m_done, stop);
            setDown(false, {});
        } else {
            m_destination->idle();
        }
        m_doneBefore += m_done.exchange(0);
    } while (m_queue.take(m_sending, m_clock.now() + pollInterval));
    try {
        m_destination->finish(stop);
    } catch (const LinkError& error) { // No message is left to send again, so reconnecting would not help.
        throw std::runtime_error(error.what());
    } catch (const Stopped&) {
        throw std::runtime_error("the other end has not taken the last of what was sent");
    }
}

/// Leaves in m_sending what is not done, followed by what has been queued if there is room.
void MessageSender::takeLaterMessages()
{
    Messages left;
    left.addFrom(m_sending, m_done);
    m_doneBefore += m_done.exchange(0);
    if (!fillsSendQueue(m_retry.queueBytes, left) && m_queue.take(m_sending, m_clock.now())) {
        left.addFrom(m_sending, 0);
    }
    m_sending = std::move(left);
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
