#include "tests/support/live/live_run.h"

#include <QTest>

#include <fmt/format.h>

namespace tidemark::test {
namespace {

EngineSettings onOneCore()
{
    EngineSettings settings;
    settings.backend = BackendChoice::Cpu;
    settings.tuning.cpuThreads = 1;
    return settings;
}

} // namespace

LiveRun::LiveRun(const SourceSpec& spec) : m_engine(onOneCore(), {this})
{
    m_engine.addSource(spec);
}

LiveRun::LiveRun(const QString& input, ColumnChoice columns)
    : LiveRun(SourceSpec{{input.toStdString()}, std::move(columns), {}})
{
}

bool LiveRun::waitUntilRunning()
{
    return QTest::qWaitFor(
        [this] { return status().state == SourceStatus::State::Running && !status().activity.empty(); }, 20'000);
}

QString LiveRun::port()
{
    waitUntilRunning();
    return QString::fromStdString(status().activity).section(',', 0, 0).section(':', -1);
}

QString LiveRun::events()
{
    return QString::fromStdString(fmt::format("{}", fmt::join(status().events, "\n")));
}

QStringList LiveRun::updates() const
{
    const std::scoped_lock lock(m_mutex);
    return m_updates;
}

std::vector<Time> LiveRun::times() const
{
    const std::scoped_lock lock(m_mutex);
    return m_times;
}

QString LiveRun::finalCounts()
{
    m_engine.stopSources();
    const SourceStatus last = status();
    return QString::fromStdString(
        fmt::format("{} = {} + {} + {}", last.received, last.applied, last.losses.skipped, last.losses.dropped));
}

void LiveRun::applied(const AppliedBatch& batch)
{
    const std::scoped_lock lock(m_mutex);
    for (std::size_t i = 0; i < batch.steps.size(); ++i) {
        if (const UpdateHeader& update = batch.batch.updates[i]; batch.steps[i].isUpdate()) {
            m_updates << QString::fromStdString(fmt::format("{} {}", batch.stationOf(i),
                                                            fmt::join(batch.batch.readingsOf(update).values(), " ")))
                             .trimmed();
            m_times.push_back(batch.steps[i].time);
        }
    }
}

QByteArray numberedLines(int count, const QByteArray& prefix)
{
    QByteArray lines;
    for (int i = 0; i < count; ++i) {
        lines += prefix + QByteArray::number(i % 10) + ',' + QByteArray::number(i) + '\n';
    }
    return lines;
}

} // namespace tidemark::test
