#pragma once

#include <QApplication>

namespace tidemark {

/// An exception that leaves an event handler, such as a plot's painting, is shown in the window. It would otherwise
/// end the program, and with it monitoring and the recording.
class WindowApplication final : public QApplication {
public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override;
};

} // namespace tidemark
