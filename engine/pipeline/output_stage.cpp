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
    m_observers.insert(m_observers.end(), observers.begin(), observers.end());
}

void OutputStage::indexed(ChannelId channel, const AdmittedBatch& admitted, Instant answered)
{
    if (m_keepsHistory) {
        m_history.indexed(channel, admitted.steps, admitted.fleet.clock(), answered);
    }
}

void OutputStage::publish(const AppliedBatch& applied, std::size_t queued)
{
    m_meter.add(applied, queued);
    for (const auto& [step, alert] : applied.findings.alerts) {
        m_alertCount += alert.cases.size();
    }
    for (BatchObserver* const observer : m_observers) {
        observer->applied(applied);
    }
}

void OutputStage::announce(const std::vector<Alert>& alerts)
{
    for (const Alert& alert : alerts) {
        m_alertCount += alert.cases.size();
        for (BatchObserver* const observer : m_observers) {
            observer->alerted(alert);
        }
        if (m_keepsHistory) {
            m_history.alerted(alert);
        }
    }
}

void OutputStage::list(const std::vector<Alert>& alerts)
{
    for (const Alert& alert : m_keepsHistory ? std::span(alerts) : std::span<const Alert>()) {
        m_history.list(alert);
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
