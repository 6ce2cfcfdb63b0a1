#pragma once

#include "ui/models/plot_data.h"

#include <qcustomplot.h>

namespace tidemark {

/// A graph that keeps a whole curve, and draws what is in view of it with a few points for each pixel. Its name is for
/// the legend, and its label for the readout and for CSV; with an empty one it stays out of those.
class CurveGraph final : public QCPGraph {
public:
    using Format = std::function<QString(double)>;

    /// The colour is as on white. The axes' plot owns it.
    CurveGraph(QCPAxis* keyAxis, QCPAxis* valueAxis, const QColor& colour, QString label);

    const Curve& curve() const { return m_curve; }
    void setCurve(Curve curve) { m_curve = std::move(curve); }
    /// To the key axis as it is now.
    void fit(int pixels);

    const QString& label() const { return m_label; }
    void setLabel(const QString& label) { m_label = label; }
    /// In the current theme.
    QColor colour() const;
    QString text(double value) const { return m_format(value); }
    /// The unit is for CSV, which has bare numbers.
    void setFormat(Format format, const QString& unit);
    const QString& unit() const { return m_unit; }

    /// A value holds until the next point.
    void setStepped();
    void setDashed();
    /// While there is room for them.
    void markPoints() { m_marksPoints = true; }
    /// Fills down to another graph, or without one to 0.
    void fillDownTo(CurveGraph* floor, const QColor& fill);

    /// The value at a pixel. Where it has several, the one that is drawn nearest.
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
