#pragma once

#include "ui/models/plot_data.h"

#include <QTimer>
#include <QWidget>

class QHBoxLayout;
class QLabel;
class QToolButton;

namespace tidemark {

// Parts of a legend, as rich text.

QString legendEntry(const QColor& colour, const QString& text);
/// The scale of heatColour, between two texts.
QString legendScale(const QString& low, const QString& high);

/// What stands above a live plot: its legend, its buttons, and a note.
class PlotHeader final : public QWidget {
    Q_OBJECT

public:
    PlotHeader();

    /// Figures that change with every frame could not be read, so it shows a few a second, unless `atOnce`.
    void setLegend(const QString& richText, bool atOnce);
    const QString& legend() const { return m_text; }
    /// It takes no room while it is empty.
    void setNote(const QString& text, bool isError);
    QString note() const;
    /// To the left of those that it has.
    QToolButton* addButton(const QString& name, const QString& text, const QString& toolTip);

private:
    void showLegend();

    QHBoxLayout* m_row;
    QLabel* m_legend;
    QLabel* m_note;
    QString m_text;
    QTimer m_legendTimer;
};

} // namespace tidemark
