#include "app/qt_application.h"

#include "app/standard_error.h"
#include "ui/window_application.h"

#include <algorithm>
#include <stdexcept>

namespace tidemark {
namespace {

/// Qt's offscreen platform warns about size hints whenever a layout changes, which means nothing to a user.
void printUnlessAboutSizeHints(QtMsgType type, const QMessageLogContext& context, const QString& message)
{
    if (!message.contains("propagateSizeHints")) {
        printLines(qFormatLogMessage(type, context, message).toStdString());
    }
    if (type == QtFatalMsg) { // Qt aborts next.
        flushMessages();
    }
}

} // namespace

QtApplication::QtApplication(Display display)
{
    qInstallMessageHandler(printUnlessAboutSizeHints);
    if (display == Display::NoWidgets) {
        m_application = std::make_unique<QCoreApplication>(m_argumentCount, m_arguments.data());
        return;
    }
    const bool hasDisplay =
        !std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}, qEnvironmentVariableIsEmpty);
    if (display == Display::Needed && !hasDisplay) {
        throw std::runtime_error("there is no display for the window; `tidemark run` and --screenshot need none");
    }
    if (display == Display::None || !hasDisplay) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    m_application = std::make_unique<WindowApplication>(m_argumentCount, m_arguments.data());
    QApplication::setApplicationVersion(TIDEMARK_VERSION);
    QApplication::setDesktopFileName("tidemark");
}

QtApplication::~QtApplication() = default;

} // namespace tidemark
