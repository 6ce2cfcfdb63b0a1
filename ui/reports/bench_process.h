#pragma once

#include "ui/models/child_process.h"

#include <QTemporaryDir>

#include <optional>

namespace tidemark {

/// Runs `tidemark bench` in a process of its own, so that cancelling takes effect at once, all its memory is freed, and
/// nothing that it does to the GPU can stop the engine.
class BenchProcess : public QObject {
    Q_OBJECT

public:
    /// The report is written in each of the `formats`.
    BenchProcess(QString program, QStringList formats);

    /// `arguments` follow "bench".
    void start(const QStringList& arguments);
    void cancel();
    bool running() const { return m_process.state() != QProcess::NotRunning; }

    /// The last run's report; empty if that run wrote none.
    QByteArray report(const QString& format) const;

signals:
    void progressed(int done, int total, const QString& task);
    /// `problem` is empty if all went well.
    void ended(const QString& problem);

private:
    void readProgress();
    void finish(int status, QProcess::ExitStatus how);
    QString pathOf(const QString& format) const { return m_folder->filePath("bench." + format); }

    QString m_program;
    QStringList m_formats;
    std::optional<QTemporaryDir> m_folder;
    ChildProcess m_process;
    QString m_lastMessage;
    bool m_cancelled = false;
};

} // namespace tidemark
