#pragma once

#include "engine/pipeline/engine.h"

#include <QStringList>

#include <mutex>

namespace tidemark::test {

/// An engine on the CPU with one live source, and what it has applied.
class LiveRun final : private BatchObserver {
public:
    explicit LiveRun(const SourceSpec& spec);
    explicit LiveRun(const QString& input, ColumnChoice columns = {});

    Engine& engine() { return m_engine; }
    SourceStatus status() { return m_engine.sources().front(); }
    bool waitUntilRunning();
    /// Waits until the source listens, and returns its port.
    QString port();
    QString lastError() { return QString::fromStdString(status().lastError); }
    QString events();

    /// The applied updates, each in the form "b2 2.5 2.7".
    QStringList updates() const;
    std::vector<Time> times() const;
    std::uint64_t applied() { return status().applied; }
    /// Stops the source, and returns its counts as "received = applied + skipped + dropped".
    QString finalCounts();

private:
    void applied(const AppliedBatch& batch) override;

    mutable std::mutex m_mutex;
    QStringList m_updates;
    std::vector<Time> m_times;
    Engine m_engine;
};

/// Returns `count` lines such as "b7,17", which go round ten stations.
QByteArray numberedLines(int count, const QByteArray& prefix = "b");

} // namespace tidemark::test
