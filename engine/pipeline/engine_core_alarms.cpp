// The functions of EngineCore that change its alarms. No batch may be in flight.

#include "engine/pipeline/engine_core.h"

namespace tidemark {

void EngineCore::changeAlarms(AlarmRequest request)
{
    AlarmBoard* const board = m_output.alarms();
    if (board == nullptr || failed()) {
        return;
    }
    request.change.signature.at = m_clock.utcNow();
    const std::vector<Alert> alerts = board->alertsFor(request, m_channels.fleets().clock().value_or(m_clock.utcNow()));
    for (const Alert& alert : alerts) {
        if (request.change.kind == AlarmChange::Kind::TakenOut && !m_intake.sources().empty()) {
            applyOwnBatch([&](SourceRunner& source, RoutedBatch& into) {
                m_router.admitRemoval(source, alert.cases.front().station, into);
            });
        }
    }
    m_output.announce(alerts);
    followOutOfService();
    reviewAlarms();
    commitStore();
}

void EngineCore::followOutOfService()
{
    if (const AlarmBoard* const board = m_output.alarms()) {
        m_channels.setOutOfService(board->stationsOutOfService());
    }
}

bool EngineCore::holds(const AlarmKey& alarm, std::span<const SourceStatus> sources) const
{
    if (!alarm.byRule && alarm.cause == lostSourceCause) {
        const auto source =
            std::ranges::find(sources, alarm.subject, [](const SourceStatus& one) { return titleOf(one.spec); });
        // After a restart it stays lost until it has given an update.
        return source != sources.end() && (source->heard() == 0 || m_lostSources.isLost(source->id));
    }
    if (!alarm.byRule && alarm.cause == storeCause) {
        const StoreRecorder* const store = m_output.recording().store();
        return store != nullptr && !store->status().error.empty();
    }
    const Channel* const channel = m_channels.find({alarm.variable, alarm.group});
    return channel != nullptr && channel->analysis.holds(alarm, channel->fleet);
}

void EngineCore::reviewAlarms()
{
    if (AlarmBoard* const board = m_output.alarms()) {
        const std::vector<SourceStatus> sources = m_intake.statuses();
        m_output.announce(board->review([&](const AlarmKey& alarm) { return holds(alarm, sources); },
                                        m_channels.fleetsWithoutGroups().clock().value_or(m_clock.utcNow()),
                                        m_clock.utcNow()));
        m_alarms = board->list();
    }
}

} // namespace tidemark
