#include "engine/analysis/predictor/predictor_watcher.h"

#include "engine/analysis/predictor/predictor_compiler.h"

#include <utility>

namespace tidemark {

PredictorWatcher::PredictorWatcher(std::string path, DecodeText decode, std::optional<std::string> known,
                                   Compile compile, const Clock& clock)
    : m_path(std::move(path)), m_decode(decode), m_compile(std::move(compile)), m_clock(clock),
      m_thread([this, known = std::move(known)](const std::stop_token& stop) { watch(stop, known); })
{
}

// The file is polled, because editors save by renaming and network folders send no change events.
void PredictorWatcher::watch(const std::stop_token& stop, std::optional<std::string> known)
{
    std::optional<std::string> before = known;
    const std::stop_callback wake(stop, [this] { m_wakeSignal.notify(); });
    while (waitForNextPoll(stop)) {
        std::optional<std::string> text;
        Version version;
        try {
            text = readPredictor(m_path, m_decode);
        } catch (const PredictorError& error) {
            version.error = error.what();
        }
        // Text that is the same in two polls in a row is no longer being written.
        const bool settled = std::exchange(before, text) == text;
        if (!settled || (std::exchange(known, text) == text && !m_askedAgain)) {
            continue;
        }
        m_busy = true;
        m_askedAgain = false;
        try {
            version.code = text ? m_compile(*text, stop) : nullptr;
        } catch (const std::exception& error) {
            version.error = error.what();
        }
        const std::scoped_lock lock(m_mutex);
        m_latest = std::move(version);
        m_busy = false;
    }
}

/// Returns false if a stop was requested.
bool PredictorWatcher::waitForNextPoll(const std::stop_token& stop)
{
    const Instant due = m_clock.now() + pollPeriod;
    while (!stop.stop_requested() && m_clock.now() < due) {
        m_clock.waitUntil(m_wakeSignal, due);
    }
    return !stop.stop_requested();
}

bool PredictorWatcher::compiling() const
{
    const std::scoped_lock lock(m_mutex);
    return m_askedAgain || m_busy || m_latest;
}

std::optional<PredictorWatcher::Version> PredictorWatcher::take()
{
    const std::scoped_lock lock(m_mutex);
    return std::exchange(m_latest, std::nullopt);
}

} // namespace tidemark
