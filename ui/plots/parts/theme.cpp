#include "ui/plots/parts/theme.h"

#include "ui/plots/parts/plot_style.h"

#include <QApplication>
#include <QIconEngine>
#include <QPainter>
#include <QStyle>
#include <QSvgRenderer>
#include <QToolTip>

#include <algorithm>
#include <array>
#include <cmath>

namespace tidemark {
namespace {

struct RoleColours {
    QPalette::ColorRole role;
    QRgb light;
    QRgb dark;
};

constexpr auto roleColours = std::to_array<RoleColours>({
    {QPalette::Base, 0xffffff, 0x1b1e23},
    {QPalette::AlternateBase, 0xf5f7f9, 0x22262c},
    {QPalette::WindowText, 0x1c2128, 0xe2e6eb},
    {QPalette::Text, 0x1c2128, 0xe2e6eb},
    {QPalette::ButtonText, 0x1c2128, 0xe2e6eb},
    {QPalette::Highlight, 0x0072b2, 0x2a7ab0},
    {QPalette::HighlightedText, 0xffffff, 0xffffff},
    {QPalette::ToolTipBase, 0xffffff, 0x30353d},
    {QPalette::ToolTipText, 0x1c2128, 0xe2e6eb},
    {QPalette::Link, 0x0072b2, 0x56b4e9},
    {errorRole, 0xc62828, 0xff8a80},
    {attentionRole, 0xa84e00, 0xf0b040},
    {quietRole, 0x59626d, 0xa3acb7},
});

class TextColourIcon final : public QIconEngine {
public:
    explicit TextColourIcon(QIcon shape) : m_shape(std::move(shape)) {}

    QIconEngine* clone() const override { return new TextColourIcon(m_shape); }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override
    {
        QPixmap picture = m_shape.pixmap(size, 1.0, QIcon::Normal, state);
        QPainter painter(&picture);
        painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
        painter.fillRect(picture.rect(),
                         QApplication::palette().color(mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active,
                                                       QPalette::ButtonText));
        return picture;
    }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override
    {
        painter->drawPixmap(rect, pixmap(rect.size(), mode, state));
    }

private:
    QIcon m_shape;
};

std::array<QRgb, 256> viridisColours()
{
    // Points along Viridis, by van der Walt and Smith (CC0).
    constexpr std::array<QRgb, 9> stops = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                           0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
    std::array<QRgb, 256> scale = {};
    for (std::size_t i = 0; i < scale.size(); ++i) {
        const double place = static_cast<double>(i * (stops.size() - 1)) / scale.size();
        const auto stop = static_cast<std::size_t>(place);
        const auto mix = [&](int (*part)(QRgb)) {
            return qRound(std::lerp(part(stops[stop]), part(stops[stop + 1]), place - std::floor(place)));
        };
        scale[i] = qRgb(mix(qRed), mix(qGreen), mix(qBlue));
    }
    return scale;
}

} // namespace

void applyTheme(Theme theme)
{
    const bool dark = theme == Theme::Dark;
    if (QApplication::style()->name() != "fusion") {
        QApplication::setStyle("fusion"); // Other styles ignore the palette.
    }
    QPalette palette(QColor(dark ? 0x363b44 : 0xf1f3f5), QColor(dark ? 0x292d34 : 0xeceef1));
    for (const RoleColours& colours : roleColours) {
        palette.setColor(colours.role, QColor(dark ? colours.dark : colours.light));
    }
    for (const QPalette::ColorRole role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(QPalette::Disabled, role, QColor(dark ? 0x747c87 : 0x9aa1aa));
    }
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
}

Theme currentTheme()
{
    return QApplication::palette().color(QPalette::Base).lightness() < 128 ? Theme::Dark : Theme::Light;
}

QColor themed(const QColor& onWhite)
{
    if (currentTheme() == Theme::Light) {
        return onWhite;
    }
    constexpr std::array<QRgb, 8> onBlack = {0x56b4e9, 0xe8701a, 0x00b386, 0xcc79a7,
                                             0xf0b030, 0x3a7fd0, 0xe8e8e8, 0xf0e442};
    const float lightness = 0.93F - 0.8F * onWhite.lightnessF();
    QColor colour = QColor::fromHslF(onWhite.hslHueF(), onWhite.hslSaturationF() * 0.8F, lightness);
    for (std::size_t which = 0; which < onBlack.size(); ++which) {
        colour = plotColour(which).rgb() == onWhite.rgb() ? QColor(onBlack[which]) : colour;
    }
    colour.setAlpha(onWhite.alpha());
    return colour;
}

QRgb scaleColour(double share)
{
    static const std::array<QRgb, 256> scale = viridisColours();
    return scale[share > 0 ? static_cast<std::size_t>(std::min(share, 1.0) * 255) : 0];
}

QIcon inTextColour(const QIcon& icon)
{
    return QIcon(new TextColourIcon(icon));
}

QIcon applicationIcon()
{
    QPixmap picture(256, 256);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    QSvgRenderer(QString(":/icons/tidemark.svg")).render(&painter);
    painter.end();
    return picture;
}

} // namespace tidemark
