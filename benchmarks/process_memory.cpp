#include "process_memory.h"

#include <QFile>

#include <filesystem>

namespace tidemark {

QString programBeside(const char* name)
{
    return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name).c_str();
}

double mebibytesOf(const QProcess& process, const QByteArray& name)
{
    QFile status(QString("/proc/%1/status").arg(process.processId()));
    const QByteArrayList words =
        status.open(QIODevice::ReadOnly) ? status.readAll().simplified().split(' ') : QByteArrayList();
    return words.value(words.indexOf(name + ':') + 1).toDouble() / 1024;
}

} // namespace tidemark
