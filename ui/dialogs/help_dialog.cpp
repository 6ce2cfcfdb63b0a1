#include "ui/dialogs/help_dialog.h"

#include <QApplication>
#include <QMessageBox>

#include <array>

namespace tidemark {
namespace {

constexpr auto gestures = std::to_array<std::pair<const char*, const char*>>({
    {"Wheel, or + and −", "Zoom a plot. At its right edge, it goes on following the data."},
    {"Drag, or Shift+arrows", "Move it. Plots over the same time move together."},
    {"With Ctrl, or on the left axis", "Zoom and move the values instead."},
    {"Double click", "Undo the plot's zoom."},
    {"Right click, or ⋯", "Copy, export, enlarge."},
    {"Click a station", "Select it, in the table or on the map. Ctrl+click adds it."},
    {"Space, Enter", "In the table: add the station, or select it alone."},
    {"Ctrl+PgDown, Ctrl+PgUp", "Show the next or the previous variable. With Shift, the group."},
    {"Drag a panel's title or grip", "Move it beside or onto another, or out of the window."},
});

void show(QWidget* parent, const QString& title, const QString& html)
{
    auto* const box = new QMessageBox(QMessageBox::NoIcon, title, html, QMessageBox::Close, parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setIconPixmap(parent->windowIcon().pixmap(48));
    box->open();
}

} // namespace

void showGestures(QWidget* parent)
{
    QString rows;
    for (const auto& [gesture, effect] : gestures) {
        rows += QString("<tr><td style='white-space:nowrap'><b>%1</b></td><td>%2</td></tr>").arg(gesture, effect);
    }
    show(parent, QObject::tr("Mouse and keys"), "<table cellspacing='6'>" + rows + "</table>");
}

void showAbout(QWidget* parent)
{
    show(parent, QObject::tr("About Tidemark"),
         QObject::tr("<h3>Tidemark %1</h3><p>Keeps all stations' current readings sorted, and shows their exact "
                     "quantiles after every update.</p><p>Free software under the GPL, version 3 or later. It uses Qt, "
                     "QCustomPlot and QScintilla.</p>")
             .arg(QApplication::applicationVersion()));
}

} // namespace tidemark
