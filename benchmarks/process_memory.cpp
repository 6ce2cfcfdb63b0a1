#include "benchmarks/process_memory.h"

#include <QFile>

#include <filesystem>

namespace tidemark {
namespace {

double mebibytesIn(const QString& process, const QByteArray& name)
{
    QFile status(QString("/proc/%1/status").arg(process));
    const QByteArrayList words =
        status.open(QIODevice::ReadOnly) ? status.readAll().simplified().split(' ') : QByteArrayList();
    return words.value(words.indexOf(name + ':') + 1).toDouble() / 1024;
}

} // namespace

QString programBeside(const char* name)
{
    return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name).c_str();
}

double mebibytesOf(const QProcess& process, const QByteArray& name)
{
    return mebibytesIn(QString::number(process.processId()), name);
}

double ownMebibytes(const QByteArray& name)
{
    return mebibytesIn("self", name);
}

} // namespace tidemark
