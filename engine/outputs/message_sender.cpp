#include "engine/outputs/message_sender.h"

#include "engine/net/link_error.h"

#include <pthread.h>

#include <csignal>
#include <utility>

namespace tidemark {

MessageSender::MessageSender(std::string title, std::unique_ptr<Destination> destination, Manner manner, Tell tell)
    : m_title(std::move(title)), m_destination(std::move(destination)), m_manner(manner), m_tell(std::move(tell)),
      m_thread([this](const std::stop_token& token) { run(token); })
{
}

bool MessageSender::full() const
{
    constexpr std::size_t mostMessages = 8192;
    constexpr std::size_t mostBytes = std::size_t{1} << 20;
    return m_pending.size() >= mostMessages || m_pending.from(0).size() >= mostBytes;
}

bool MessageSender::put(std::string_view station, std::string_view message, const Stop& giveUp)
{
    std::unique_lock lock(m_mutex);
    ++m_offered;
    while (m_ended || full()) {
        if (m_ended || giveUp()) {
            return false;
        }
        m_changed.wait_for(lock, pollInterval);
    }
    m_pending.add(station, message);
    if (m_pending.size() == 1) {
        m_changed.notify_all();
    }
    return true;
}

void MessageSender::finish(const Stop& giveUp)
{
    std::unique_lock lock(m_mutex);
    m_finishing = true;
    m_changed.notify_all();
    while (!m_ended && m_offered > 0 && !giveUp()) {
        m_changed.wait_for(lock, pollInterval);
    }
    lock.unlock();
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

    const Stop stop = [&token] { return token.stop_requested(); };
    const Instant start = WallClock::now();
    std::uint64_t before = 0;
    try {
        for (Backoff backoff;; sleepFor(backoff.next(), stop)) {
            try {
                serve(stop);
                break;
            } catch (const LinkError& error) {
                const bool refused = dynamic_cast<const Refused*>(&error) != nullptr && !m_manner.outlastsRefusals;
                if (refused ||
                    (sent() == 0 && WallClock::now() - start > m_manner.firstPatience.value_or(Duration::max()))) {
                    throw;
                }
                m_destination->close();
                announce(true, error.what());
            }
            if (std::exchange(before, sent()) < sent()) {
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
    const std::scoped_lock lock(m_mutex);
    m_ended = true;
    m_changed.notify_all();
}

void MessageSender::serve(const Stop& stop)
{
    m_destination->open(stop);
    for (bool finishing = false; !finishing || !m_sending.empty();) {
        throwIfStopped(stop);
        if (m_done < m_sending.size()) {
            m_destination->send(m_sending, m_done, stop);
            announce(false, {});
        } else {
            m_destination->idle();
        }
        m_sentBefore += m_done.exchange(0);
        m_sending.clear();
        std::unique_lock lock(m_mutex);
        m_changed.wait_for(lock, pollInterval, [this] { return !m_pending.empty() || m_finishing; });
        std::swap(m_sending, m_pending);
        finishing = m_finishing;
        m_changed.notify_all();
    }
    try {
        m_destination->finish(stop);
    } catch (const LinkError& error) { // There is nothing left to try again with.
        throw std::runtime_error(error.what());
    } catch (const Stopped&) {
        throw std::runtime_error("the other end has not taken the last of what was sent");
    }
}

void MessageSender::announce(bool down, const std::string& cause)
{
    const bool wasDown = m_down.exchange(down);
    if (down && (std::exchange(m_cause, cause) != cause || !wasDown)) {
        m_tell(m_title + ": " + cause + "; trying again");
    } else if (wasDown && !down) {
        m_tell(m_title + ": connected");
    }
}

bool StallDetector::lasts()
{
    const Instant now = WallClock::now();
    if (const std::uint64_t progress = m_sender.progress(); std::exchange(m_seen, progress) != progress) {
        m_since = now;
    }
    return now - m_since > m_patience;
}

} // namespace tidemark
