#pragma once

#include "engine/core/clock.h"
#include "engine/core/timing/latency_histogram.h"

#include <QApplication>
#include <QTimer>

namespace tidemark {

class Monitor;

/// An application that measures its window's frames and the stalls of its event loop.
class FrameMeter final : public QApplication {
public:
    struct Figures {
        double framesPerSecond = 0;
        /// The time from receiving a snapshot to flushing its picture to the display.
        LatencySummary frame;
        /// The time from the end of one frame to the end of the next.
        LatencySummary interval;
        /// The longest delay of a timer that is due every 5 ms.
        double longestStallMs = 0;
    };

    using QApplication::QApplication;

    /// Runs the event loop for this long.
    Figures measure(Monitor& monitor, QWidget& window, Duration length);

protected:
    bool notify(QObject* receiver, QEvent* event) override;

private:
    const QWidget* m_window = nullptr;
    Instant m_eventBegan;
    std::optional<Instant> m_frameBegan;
    std::optional<Instant> m_lastFrame;
    LatencyHistogram m_frames;
    LatencyHistogram m_intervals;
};

} // namespace tidemark
