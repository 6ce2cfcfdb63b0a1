#pragma once

#include <QByteArray>
#include <QSize>
#include <QString>

#include <functional>

class QCPPainter;

namespace tidemark {

/// Charts of one size. An image stacks them vertically, and a PDF gives each a page.
struct Pictures {
    QString title;
    QSize size;
    std::size_t count = 0;
    std::function<void(QCPPainter&, std::size_t which)> paint;
};

// Each of these needs a QApplication.

QByteArray asPng(const Pictures& pictures, int scale = 2);
QByteArray asSvg(const Pictures& pictures);
QByteArray asPdf(const Pictures& pictures);

} // namespace tidemark
