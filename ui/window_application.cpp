#include "ui/window_application.h"

#include "engine/pipeline/caught_fault.h"
#include "ui/main_window.h"

#include <QThread>

namespace tidemark {

bool WindowApplication::notify(QObject* receiver, QEvent* event)
{
    try {
        return QApplication::notify(receiver, event);
    } catch (...) {
        // A source's thread handles its own exceptions, and so does a command that has no window.
        if (QThread::currentThread() == thread()) {
            for (QWidget* const widget : topLevelWidgets()) {
                if (auto* const window = qobject_cast<MainWindow*>(widget)) {
                    const QString cause = QString::fromStdString(causeOf(std::current_exception()));
                    QTimer::singleShot(0, window, [window, cause] { window->showDisplayFault(cause); });
                    return true;
                }
            }
        }
        throw;
    }
}

} // namespace tidemark
