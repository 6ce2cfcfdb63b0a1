#include "ui/reports/bench_process.h"

#include <QFile>
#include <QRegularExpression>

namespace tidemark {

BenchProcess::BenchProcess(QString program, QStringList formats)
    : m_program(std::move(program)), m_formats(std::move(formats))
{
    m_process.setStandardOutputFile(QProcess::nullDevice());
    m_process.setReadChannel(QProcess::StandardError);
    connect(&m_process, &QProcess::readyReadStandardError, this, &BenchProcess::readProgress);
    connect(&m_process, &QProcess::finished, this, &BenchProcess::finish);
    connect(&m_process, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart) {
            emit ended(tr("Cannot start %1: %2").arg(m_program, m_process.errorString()));
        }
    });
}

void BenchProcess::start(const QStringList& arguments)
{
    if (!m_folder.emplace().isValid()) {
        emit ended(tr("Cannot make a folder for the report: %1").arg(m_folder->errorString()));
        return;
    }
    QStringList all = {"bench"};
    for (const QString& format : m_formats) {
        all << "--out" << pathOf(format);
    }
    m_lastMessage.clear();
    m_cancelled = false;
    m_process.start(m_program, all << arguments);
}

void BenchProcess::cancel()
{
    m_cancelled = true;
    m_process.kill();
}

QByteArray BenchProcess::report(const QString& format) const
{
    if (!m_folder || !m_folder->isValid() || m_cancelled || running()) {
        return {};
    }
    QFile file(pathOf(format));
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

void BenchProcess::readProgress()
{
    static const QRegularExpression progressLine(R"(^\[(\d+)/(\d+)\] (.*)$)");
    while (m_process.canReadLine()) {
        const QString line = QString::fromUtf8(m_process.readLine()).trimmed();
        if (const QRegularExpressionMatch match = progressLine.match(line); match.hasMatch()) {
            emit progressed(match.captured(1).toInt() - 1, match.captured(2).toInt(), match.captured(3));
        } else if (line.startsWith("tidemark: ")) {
            m_lastMessage = line.section(' ', 1);
        }
    }
}

void BenchProcess::finish(int status, QProcess::ExitStatus how)
{
    readProgress();
    if (m_cancelled) {
        emit ended(tr("Cancelled."));
    } else if (how == QProcess::CrashExit) {
        emit ended(tr("The benchmark crashed or was killed, perhaps for lack of memory."));
    } else {
        emit ended(status == 0 ? QString() : tr("The benchmark failed: %1").arg(m_lastMessage));
    }
}

} // namespace tidemark
