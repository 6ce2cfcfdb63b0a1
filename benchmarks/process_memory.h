#pragma once

#include <QProcess>

namespace tidemark {

/// A program that was built beside this one.
QString programBeside(const char* name);

/// A size such as "VmRSS" from what the kernel tells about a process; 0 if it does not.
double mebibytesOf(const QProcess& process, const QByteArray& name);
double ownMebibytes(const QByteArray& name);

} // namespace tidemark
