#pragma once

#include <QProcess>

namespace tidemark {

/// The path of a program in the same folder as this one.
QString programBeside(const char* name);

/// A size from /proc/PID/status, such as "VmRSS", or 0 if it is not there.
double mebibytesOf(const QProcess& process, const QByteArray& name);
double ownMebibytes(const QByteArray& name);

} // namespace tidemark
