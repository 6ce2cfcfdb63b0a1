#include "ui/plots/parts/plot_style.h"

#include "ui/plots/parts/theme.h"

#include <qcustomplot.h>

#include <array>

namespace tidemark {

QColor plotColour(std::size_t which)
{
    constexpr std::array<QRgb, 8> colours = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                             0xe69f00, 0x56b4e9, 0x222222, 0xb5a800};
    return {colours[which % colours.size()]};
}

void styleAxis(QCPAxis& axis, bool followTheme)
{
    const auto colour = [followTheme](QRgb onWhite) { return followTheme ? themed(onWhite) : QColor(onWhite); };
    const QPen line(colour(0xb8bec6), followTheme ? 0 : 1);
    axis.setBasePen(line);
    axis.setTickPen(line);
    axis.setSubTicks(false);
    axis.setTickLength(0, 4);
    axis.setTickLabelColor(colour(0x4a525c));
    axis.setLabelColor(colour(0x4a525c));
    axis.grid()->setPen(QPen(colour(0xeceef1), line.width()));
    axis.grid()->setZeroLinePen(Qt::NoPen);
}

} // namespace tidemark
