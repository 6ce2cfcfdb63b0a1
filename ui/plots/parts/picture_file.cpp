#include "ui/plots/parts/picture_file.h"

#include <qcustomplot.h>

#include <QBuffer>
#include <QPdfWriter>
#include <QSvgGenerator>

namespace tidemark {
namespace {

constexpr int dotsPerInch = 96;

QSize stackSize(const Pictures& pictures)
{
    return {pictures.size.width(), pictures.size.height() * static_cast<int>(pictures.count)};
}

void paintAll(QPaintDevice& device, double scale, const Pictures& pictures,
              const std::function<void(QCPPainter&)>& moveOn)
{
    QCPPainter painter(&device);
    painter.setMode(QCPPainter::pmVectorized);
    painter.setMode(QCPPainter::pmNonCosmetic);
    painter.scale(scale, scale);
    for (std::size_t which = 0; which < pictures.count; ++which) {
        if (which > 0) {
            moveOn(painter);
        }
        pictures.paint(painter, which);
    }
}

void paintStack(QPaintDevice& device, double scale, const Pictures& pictures)
{
    paintAll(device, scale, pictures, [&](QCPPainter& painter) { painter.translate(0, pictures.size.height()); });
}

/// Returns what `write` puts into a buffer.
QByteArray written(const std::function<void(QBuffer&)>& write)
{
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    write(buffer);
    return buffer.data();
}

} // namespace

QByteArray asPng(const Pictures& pictures, int scale)
{
    QImage image(stackSize(pictures) * scale, QImage::Format_RGB32);
    image.fill(Qt::white);
    paintStack(image, scale, pictures);
    return written([&](QBuffer& buffer) { image.save(&buffer, "PNG"); });
}

QByteArray asSvg(const Pictures& pictures)
{
    return written([&](QBuffer& buffer) {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setResolution(dotsPerInch);
        svg.setSize(stackSize(pictures));
        svg.setViewBox(QRect({}, stackSize(pictures)));
        svg.setTitle(pictures.title);
        svg.setDescription("Drawn by Tidemark");
        paintStack(svg, 1, pictures);
    });
}

QByteArray asPdf(const Pictures& pictures)
{
    return written([&](QBuffer& buffer) {
        QPdfWriter pdf(&buffer);
        pdf.setTitle(pictures.title);
        pdf.setCreator("Tidemark");
        pdf.setResolution(dotsPerInch);
        pdf.setPageSize(QPageSize(QSizeF(pictures.size) / dotsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        paintAll(pdf, 1, pictures, [&](QCPPainter&) { pdf.newPage(); });
    });
}

} // namespace tidemark
