#pragma once

#include <QProcess>

namespace tidemark::test {

/// The tidemark executable, which is built beside the tests.
QString programPath();

struct Outcome {
    /// -1 if it crashed or did not end.
    int status = -1;
    QByteArray out;
    QString err;
};

/// Closes its input and waits for it.
Outcome outcomeOf(QProcess& process);
/// Runs tidemark to its end, without a display.
Outcome runProgram(const QStringList& arguments, const QByteArray& input = {});

} // namespace tidemark::test
