#pragma once

#include <array>
#include <memory>
#include <string>

class QCoreApplication;

namespace tidemark {

/// A QApplication that takes no arguments from the command line, and does not abort when there is no display.
class QtApplication {
public:
    /// NoWidgets makes only a QCoreApplication, which HTTP and serial ports need.
    enum class Display { Needed, IfThere, None, NoWidgets };

    /// Throws std::runtime_error if a display is needed and none is set.
    explicit QtApplication(Display display);
    QtApplication(const QtApplication&) = delete;
    QtApplication& operator=(const QtApplication&) = delete;
    ~QtApplication();

private:
    int m_argumentCount = 1;
    std::string m_name = "tidemark";
    std::array<char*, 2> m_arguments = {m_name.data(), nullptr};
    std::unique_ptr<QCoreApplication> m_application;
};

} // namespace tidemark
