#include "benchmarks/frame_meter.h"

#include "ui/models/monitor.h"

#include <QThread>
#include <QWidget>

namespace tidemark {

using namespace std::chrono_literals;

bool FrameMeter::notify(QObject* receiver, QEvent* event)
{
    if (QThread::currentThread() != thread()) {
        return QApplication::notify(receiver, event);
    }
    const bool paints = receiver == m_window && event->type() == QEvent::UpdateRequest;
    if (event->type() == QEvent::Timer) {
        m_eventBegan = WallClock::now();
    }
    const bool handled = QApplication::notify(receiver, event);
    if (paints && m_frameBegan) {
        const Instant now = WallClock::now();
        m_frames.add(now - *m_frameBegan);
        m_frameBegan.reset();
        if (const std::optional<Instant> last = std::exchange(m_lastFrame, now)) {
            m_intervals.add(now - *last);
        }
    }
    return handled;
}

FrameMeter::Figures FrameMeter::measure(Monitor& monitor, QWidget& window, Duration length)
{
    m_window = &window;
    m_frames.clear();
    m_intervals.clear();
    m_frameBegan = m_lastFrame = std::nullopt;
    QEventLoop loop;
    connect(&monitor, &Monitor::frame, &loop, [this] { m_frameBegan = m_eventBegan; });

    constexpr std::chrono::milliseconds probePeriod = 5ms;
    const Instant start = WallClock::now();
    Instant lastProbe = start;
    Duration longest{};
    QTimer probe;
    probe.setTimerType(Qt::PreciseTimer);
    connect(&probe, &QTimer::timeout, &loop, [&] {
        const Instant now = WallClock::now();
        longest = std::max(longest, now - std::exchange(lastProbe, now) - probePeriod);
        if (now - start >= length) {
            loop.quit();
        }
    });
    probe.start(probePeriod);
    loop.exec();
    m_window = nullptr;
    return {static_cast<double>(m_frames.summary().count) / toSeconds(lastProbe - start), m_frames.summary(),
            m_intervals.summary(), toSeconds(longest) * 1000};
}

} // namespace tidemark
