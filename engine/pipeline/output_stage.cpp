#include "engine/pipeline/output_stage.h"

#include "engine/pipeline/channels/shown_channels.h"
#include "engine/pipeline/index_stage.h"

namespace tidemark {

OutputStage::OutputStage(const EngineSettings& settings, const std::vector<BatchObserver*>& observers,
                         const Clock& clock)
    : m_keepsHistory(settings.snapshots), m_meter(clock), m_recording(clock),
      m_history(settings.quantiles.size(), clock,
                std::min(SnapshotBuilder::usualMostBytes, settings.memoryBytes.value_or(SIZE_MAX) / 4)),
      m_observers{&m_recording}
{
    m_meter.setDeadline(settings.deadline);
    if (m_keepsHistory) {
        keepAlarms();
    }
    m_observers.insert(m_observers.end(), observers.begin(), observers.end());
}

void OutputStage::indexed(ChannelId channel, const AdmittedBatch& admitted, Instant answered)
{
    if (m_keepsHistory) {
        m_history.indexed(channel, admitted.steps, admitted.fleet.clock(), answered);
    }
}

void OutputStage::keepAlarms()
{
    if (!m_alarms) {
        m_alarms.emplace();
    }
}

void OutputStage::publish(const AppliedBatch& applied, std::size_t queued)
{
    m_meter.add(applied, queued);
    const bool mayBeMuted = m_alarms && m_alarms->hasMutes();
    std::vector<std::pair<std::size_t, Alert>> withMutes;
    for (const auto& [step, alert] : applied.findings.alerts) {
        m_alertCount += alert.cases.size();
        if (m_alarms) {
            m_alarms->take(alert);
        }
        if (mayBeMuted) {
            withMutes.emplace_back(step, alert).second.isMuted = m_alarms->isMuted(alert);
        }
    }
    AppliedBatch told = applied;
    told.findings.alerts = mayBeMuted ? withMutes : applied.findings.alerts;
    for (BatchObserver* const observer : m_observers) {
        observer->applied(told);
    }
}

void OutputStage::announce(const std::vector<Alert>& alerts, AlarmBoard::Origin origin)
{
    for (Alert alert : alerts) {
        if (m_alarms) {
            m_alarms->take(alert, origin);
            alert.isMuted = m_alarms->isMuted(alert);
        }
        if (alert.clearsAlarms()) { // Nearly every alert has one, which would double the logs.
            m_recording.alerted(alert);
            continue;
        }
        m_alertCount += alert.change ? 0 : alert.cases.size();
        for (BatchObserver* const observer : m_observers) {
            observer->alerted(alert);
        }
        if (m_keepsHistory) {
            m_history.alerted(alert);
        }
    }
}

void OutputStage::list(const std::vector<Alert>& alerts, AlarmBoard::Origin origin)
{
    for (const Alert& alert : alerts) {
        if (m_alarms) {
            m_alarms->take(alert, origin);
        }
        if (m_keepsHistory && !alert.clearsAlarms()) {
            m_history.list(alert);
        }
    }
}

void OutputStage::renumbered(const Channel& channel, std::span<const StationId> oldIds)
{
    if (m_keepsHistory) {
        m_history.renumber(historyChannelOf(channel), oldIds);
    }
    for (BatchObserver* const observer : m_observers) {
        observer->fleetRenumbered();
    }
}

void OutputStage::restored(const Fleets& fleets)
{
    m_recording.restored(fleets);
    for (BatchObserver* const observer : m_observers) {
        observer->fleetReplaced();
    }
}

void OutputStage::takeSample(const Fleet& fleet)
{
    TimingSample sample = m_meter.takeSample(m_memoryUse);
    m_recording.sampled(sample);
    if (m_keepsHistory) {
        m_history.sampled(std::move(sample), m_meter.bins(), fleet);
    }
}

void OutputStage::sampleDistributions(IndexStage& index, const Channels& channels)
{
    if (m_keepsHistory) {
        m_history.sampleDistributions([&](ChannelId channel) {
            return index.use([&](IndexSet& indexes) { return indexes.distributionOf(channels[channel]); });
        });
    }
}

} // namespace tidemark
