#include "ui/reports/page_plot.h"

#include "ui/plots/parts/plot_style.h"

namespace tidemark {

QFont pageFont(int pixels, QFont::Weight weight)
{
    QFont font("DejaVu Sans");
    font.setStyleHint(QFont::SansSerif);
    font.setPixelSize(pixels);
    font.setWeight(weight);
    return font;
}

PagePlot::PagePlot(const QString& title, const QString& caption, const QString& keyLabel, const QString& valueLabel)
{
    setLocale({QLocale::English, QLocale::UnitedStates});
    QCPLayoutGrid& layout = *plotLayout();
    layout.setMargins({8, 10, 16, 4});
    layout.insertRow(0);
    layout.insertRow(0);
    layout.addElement(0, 0, new QCPTextElement(this, title, pageFont(16, QFont::Bold)));
    layout.addElement(1, 0, new QCPTextElement(this, caption, pageFont(12)));
    for (QCPAxis* const axis : {xAxis, yAxis}) {
        styleAxis(*axis);
        axis->setLabelFont(pageFont(12));
        axis->setTickLabelFont(pageFont(12));
        axis->setNumberFormat("g");
        axis->setNumberPrecision(12);
    }
    xAxis->setLabel(keyLabel);
    yAxis->setLabel(valueLabel);
}

void PagePlot::placeLegend(int columns)
{
    legend->setVisible(true);
    legend->setFont(pageFont(12));
    legend->setBorderPen(Qt::NoPen);
    legend->setMargins({80, 0, 0, 0});
    legend->setWrap(columns);
    legend->setFillOrder(QCPLayoutGrid::foColumnsFirst);
    plotLayout()->addElement(3, 0, legend);
    plotLayout()->setRowStretchFactor(3, 0.001);
}

} // namespace tidemark
