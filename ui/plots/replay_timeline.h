#pragma once

#include "engine/sources/source_status.h"

#include <QWidget>

namespace tidemark {

/// Shows a source's median from start to end, with the present position and the loop. Dragging scrubs; dragging with
/// Shift or the right button selects. Positions are fractions of the whole.
class ReplayTimeline : public QWidget {
    Q_OBJECT

public:
    ReplayTimeline();

    /// The source must have a span. `variable` is the one that the window shows.
    void display(const SourceStatus& source, double fraction, const std::string& variable);

signals:
    void scrubbed(double fraction);
    void selected(double from, double to);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    double fractionAt(const QMouseEvent& event) const;
    void paintOverview(QPainter& painter) const;

    TimeSpan m_span;
    std::shared_ptr<const Overview> m_overview;
    double m_fraction = 0;
    std::optional<std::pair<double, double>> m_selection;
    bool m_selecting = false;
    bool m_scrubbing = false;
};

} // namespace tidemark
