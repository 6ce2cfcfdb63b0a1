#pragma once

#include <QTimer>
#include <QWidget>

class QHBoxLayout;
class QLabel;
class QToolButton;

namespace tidemark {

// Parts of a legend, as rich text.

QString legendEntry(const QColor& colour, const QString& text);
/// A bar with the colours of scaleColour(), between two texts.
QString legendScale(const QString& low, const QString& high);

/// The strip above a live plot: its legend, its buttons and a note.
class PlotHeader final : public QWidget {
    Q_OBJECT

public:
    PlotHeader();

    /// Unless `atOnce` is set, the legend changes at most four times a second, so that its figures can be read.
    void setLegend(const QString& richText, bool atOnce);
    const QString& legend() const { return m_text; }
    /// An empty note takes no space.
    void setNote(const QString& text, bool isError);
    QString note() const;
    /// Adds a button to the left of the existing ones.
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
