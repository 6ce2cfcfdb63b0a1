#include "app/qt_application.h"

#include <QApplication>

#include <algorithm>
#include <iostream>
#include <stdexcept>

namespace tidemark {
namespace {

/// Qt says this offscreen whenever a layout changes, and it means nothing to a user.
void printUnlessOfSizeHints(QtMsgType type, const QMessageLogContext& context, const QString& message)
{
    if (!message.contains("propagateSizeHints")) {
        std::cerr << qFormatLogMessage(type, context, message).toStdString() << '\n';
    }
}

} // namespace

QtApplication::QtApplication(Display display)
{
    if (display == Display::NoWidgets) {
        m_application = std::make_unique<QCoreApplication>(m_argumentCount, m_arguments.data());
        return;
    }
    const bool there =
        !std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}, qEnvironmentVariableIsEmpty);
    if (display == Display::Needed && !there) {
        throw std::runtime_error("there is no display for the window; `tidemark run` and --screenshot need none");
    }
    if (display == Display::None || !there) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    qInstallMessageHandler(printUnlessOfSizeHints);
    m_application = std::make_unique<QApplication>(m_argumentCount, m_arguments.data());
    QApplication::setApplicationVersion(TIDEMARK_VERSION);
    QApplication::setDesktopFileName("tidemark");
}

QtApplication::~QtApplication() = default;

} // namespace tidemark
