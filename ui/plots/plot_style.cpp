#include "plot_style.h"

#include <qcustomplot.h>

#include <array>

namespace tidemark {

QColor plotColour(std::size_t which)
{
    constexpr std::array<QRgb, 8> colours = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                             0xe69f00, 0x56b4e9, 0x222222, 0xb5a800};
    return {colours[which % colours.size()]};
}

void styleAxis(QCPAxis& axis)
{
    const QPen line(QColor(0xb8, 0xbe, 0xc6));
    axis.setBasePen(line);
    axis.setTickPen(line);
    axis.setSubTicks(false);
    axis.setTickLength(0, 4);
    axis.setTickLabelColor(QColor(0x4a, 0x52, 0x5c));
    axis.setLabelColor(QColor(0x4a, 0x52, 0x5c));
    axis.grid()->setPen(QPen(QColor(0xec, 0xee, 0xf1)));
    axis.grid()->setZeroLinePen(Qt::NoPen);
}

} // namespace tidemark
