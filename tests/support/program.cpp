#include "tests/support/program.h"

#include <QCoreApplication>

namespace tidemark::test {

QString programPath()
{
    return QCoreApplication::applicationDirPath() + "/tidemark";
}

Outcome outcomeOf(QProcess& process)
{
    process.closeWriteChannel();
    process.waitForFinished(180'000);
    const bool ended = process.state() == QProcess::NotRunning && process.exitStatus() == QProcess::NormalExit &&
                       process.error() != QProcess::FailedToStart;
    return {ended ? process.exitCode() : -1, process.readAllStandardOutput(), process.readAllStandardError()};
}

Outcome runProgram(const QStringList& arguments, const QByteArray& input)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
        environment.remove(variable);
    }
    QProcess process;
    process.setProcessEnvironment(environment);
    process.start(programPath(), arguments);
    process.write(input);
    return outcomeOf(process);
}

} // namespace tidemark::test
