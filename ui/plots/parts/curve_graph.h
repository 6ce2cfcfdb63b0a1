#pragma once

#include "ui/models/plot_data.h"

#include <qcustomplot.h>

namespace tidemark {

/// A graph that keeps a whole curve, and draws its visible part with a few points for each pixel. The legend shows its
/// name, and the readout and CSV show its label. An empty name or label leaves the graph out of them.
class CurveGraph final : public QCPGraph {
public:
    using Format = std::function<QString(double)>;

    /// The colour is that for the light theme. The axes' plot owns the graph.
    CurveGraph(QCPAxis* keyAxis, QCPAxis* valueAxis, const QColor& colour, QString label);

    const Curve& curve() const { return m_curve; }
    void setCurve(Curve curve) { m_curve = std::move(curve); }
    /// Thins the curve for the key axis's present range, drawn this many pixels wide.
    void fit(int pixels);

    const QString& label() const { return m_label; }
    void setLabel(const QString& label) { m_label = label; }
    /// The colour in the current theme.
    QColor colour() const;
    /// A curve without a format holds readings, or numbers made from them, and every digit of those is shown.
    bool holdsReadings() const { return !m_format; }
    QString text(double value) const;
    /// The unit is for CSV, which has bare numbers.
    void setFormat(Format format, const QString& unit);
    const QString& unit() const { return m_unit; }

    /// Makes each value hold until the next point.
    void setStepped();
    void setDashed();
    /// Marks each point with a dot, as long as the dots fit side by side.
    void markPoints() { m_marksPoints = true; }
    /// Fills down to another graph, or without one to 0.
    void fillDownTo(CurveGraph* floor, const QColor& fill);

    /// The value at the pixel's column. If there are several, it is the one drawn nearest to the pixel.
    double valueNear(const QPointF& pixel) const;

protected:
    void draw(QCPPainter* painter) override;
    void drawLinePlot(QCPPainter* painter, const QVector<QPointF>& lines) const override;

private:
    bool isRagged() const;
    void drawPoints(QCPPainter& painter) const;

    Curve m_curve;
    Curve m_shown;
    Drawing m_drawing;
    QColor m_colour;
    QColor m_fill;
    QString m_label;
    QString m_unit;
    Format m_format;
    bool m_marksPoints = false;
};

} // namespace tidemark
