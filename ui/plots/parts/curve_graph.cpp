#include "ui/plots/parts/curve_graph.h"

#include "ui/models/display_text.h"
#include "ui/plots/parts/theme.h"

namespace tidemark {

CurveGraph::CurveGraph(QCPAxis* keyAxis, QCPAxis* valueAxis, const QColor& colour, QString label)
    : QCPGraph(keyAxis, valueAxis), m_colour(colour), m_label(std::move(label))
{
    setName(m_label);
    setPen(QPen(colour, 0)); // One device pixel wide, since wider lines are a hundred times slower to draw.
    setAntialiasedFill(false);
    setAdaptiveSampling(false); // QCustomPlot's own sampling loses the gaps.
}

void CurveGraph::fit(int pixels)
{
    // The edge of a band looks the same with a point every three pixels, and is far quicker to fill.
    pixels /= m_drawing.follow == Follow::Envelope ? 1 : 3;
    m_shown = reduced(m_curve, {keyAxis()->range().lower, keyAxis()->range().upper}, pixels, m_drawing);
    setData(m_shown.keys, m_shown.values, true);
}

QColor CurveGraph::colour() const
{
    return themed(m_colour);
}

QString CurveGraph::text(double value) const
{
    return holdsReadings() ? readingText(value) : m_format(value);
}

void CurveGraph::setFormat(Format format, const QString& unit)
{
    m_format = std::move(format);
    m_unit = unit;
}

void CurveGraph::setStepped()
{
    m_drawing.stepped = true;
    setLineStyle(lsStepLeft);
}

void CurveGraph::setDashed()
{
    mPen.setStyle(Qt::DashLine);
}

void CurveGraph::fillDownTo(CurveGraph* floor, const QColor& fill)
{
    m_fill = fill;
    m_drawing.follow = Follow::High;
    if (floor != nullptr) {
        floor->m_drawing.follow = Follow::Low;
        setChannelFillGraph(floor);
    }
}

double CurveGraph::valueNear(const QPointF& pixel) const
{
    constexpr double reach = 2;
    const auto pointAt = [&](double x) {
        return std::ranges::lower_bound(m_shown.keys, keyAxis()->pixelToCoord(x)) - m_shown.keys.begin();
    };
    const auto distance = [&](double value) { return std::abs(valueAxis()->coordToPixel(value) - pixel.y()); };
    double nearest = NAN;
    for (qsizetype point = pointAt(pixel.x() - reach); point < pointAt(pixel.x() + reach); ++point) {
        if (const double value = m_shown.values[point];
            !std::isnan(value) && (std::isnan(nearest) || distance(value) < distance(nearest))) {
            nearest = value;
        }
    }
    if (!std::isnan(nearest)) {
        return nearest;
    }
    // Between two points, return the value of one of them, never an interpolated value that was not in the data.
    const double key = keyAxis()->pixelToCoord(pixel.x());
    if (const double held = valueAt(m_curve, key, m_drawing.stepped); m_drawing.stepped || std::isnan(held)) {
        return held;
    }
    const qsizetype next = std::ranges::lower_bound(m_curve.keys, key) - m_curve.keys.begin();
    return m_curve.values[next > 0 && key - m_curve.keys[next - 1] < m_curve.keys[next] - key ? next - 1 : next];
}

void CurveGraph::draw(QCPPainter* painter)
{
    mPen.setColor(colour());
    mBrush = m_fill.isValid() ? QBrush(themed(m_fill)) : QBrush();
    setAntialiased(m_drawing.follow == Follow::Envelope && !isRagged());
    QCPGraph::draw(painter);
    drawPoints(*painter);
}

/// A ragged line is mostly vertical strokes, for which antialiasing is slow and looks no better.
bool CurveGraph::isRagged() const
{
    double travel = 0;
    for (qsizetype point = 1; point < m_shown.values.size(); ++point) {
        travel += std::fmax(std::abs(m_shown.values[point] - m_shown.values[point - 1]), 0);
    }
    const QCPAxisRect& area = *keyAxis()->axisRect();
    return m_shown.values.size() > area.width() / 2 &&
           travel / valueAxis()->range().size() * area.height() > 4 * area.width();
}

void CurveGraph::drawLinePlot(QCPPainter* painter, const QVector<QPointF>& lines) const
{
    // On a high-density screen, drawing a second line beside the first is far quicker than using a wider pen.
    const bool doubled = painter->pen().isCosmetic() && parentPlot()->devicePixelRatio() > 1.4;
    const double offset = 1 / parentPlot()->devicePixelRatio();
    QCPGraph::drawLinePlot(painter, lines);
    if (doubled) {
        painter->translate(offset, offset);
        QCPGraph::drawLinePlot(painter, lines);
        painter->translate(-offset, -offset);
    }
}

/// Draws the marks that markPoints() asks for. Points whose line would have no width, such as a point between two gaps,
/// are always marked.
void CurveGraph::drawPoints(QCPPainter& painter) const
{
    constexpr int pixelsPerMark = 8;
    const QList<double>& values = m_shown.values;
    const bool all = m_marksPoints && values.size() * pixelsPerMark <= keyAxis()->axisRect()->width();
    painter.setAntialiasing(true);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour());
    for (qsizetype first = 0, end = 0; first < values.size(); first = end + 1) {
        end =
            std::find_if(values.begin() + first, values.end(), [](double v) { return std::isnan(v); }) - values.begin();
        const auto x = [&](qsizetype point) { return keyAxis()->coordToPixel(m_shown.keys[point]); };
        if (end > first && (all || x(end - 1) - x(first) < 1)) {
            for (qsizetype point = first; point < end; ++point) {
                painter.drawEllipse(QPointF(x(point), valueAxis()->coordToPixel(values[point])), 1.8, 1.8);
            }
        }
    }
}

} // namespace tidemark
