#pragma once

#include "engine/core/clock.h"
#include "engine/core/timing/latency_histogram.h"

#include <QApplication>
#include <QTimer>

namespace tidemark {

class Monitor;

/// An application that times its window's frames, and its event loop.
class FrameMeter final : public QApplication {
public:
    struct Figures {
        double framesPerSecond = 0;
        /// From taking a snapshot in to having flushed its picture to the display.
        LatencySummary frame;
        /// From one frame's end to the next's.
        LatencySummary interval;
        /// The longest that a timer of 5 ms had to wait beyond that.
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
