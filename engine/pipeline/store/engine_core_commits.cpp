// The functions of EngineCore that commit its store. No batch may be in flight.

#include "engine/pipeline/engine_core.h"

namespace tidemark {

/// A warm-up is recorded only at its end, so the bookmarks stay as they were at its start.
void EngineCore::collectBookmarks()
{
    if (m_output.recording().warmingUp()) {
        std::ranges::for_each(m_intake.sources(), &SourceRunner::advanceLedger);
    } else if (m_store && !failed() && !m_router.isWithinAStep()) {
        m_store->collect(m_intake);
    }
}

void EngineCore::commitStore(Commit when)
{
    StoreRecorder* const recorder = m_output.recording().store();
    if (recorder == nullptr || m_store->isClosed || failed() || m_router.isWithinAStep()) {
        return;
    }
    collectBookmarks();
    if (std::string key = fleetKey(); key != m_store->sources.fleetKey) {
        m_store->sources.fleetKey = std::move(key);
        m_store->notesChanged();
    }
    if (when == Commit::IfDue && !recorder->commitIsDue(m_store->hasNews())) {
        return;
    }

    recorder->recorder().setSettings(storeDescription());
    const Fleets fleets = m_channels.fleets();
    const Fleets* const recorded = m_output.recording().warmingUp() ? nullptr : &fleets;
    if (when == Commit::Last) {
        m_store->isClosed = true;
        recorder->close(m_store->save(), recorded);
    } else if (std::optional<Alert> alert = recorder->commit(m_store->save(), recorded)) {
        m_output.announce({*std::move(alert)});
    }
}

std::optional<StoreStatus> EngineCore::closeStore()
{
    const StoreRecorder* const recorder = m_output.recording().store();
    if (recorder == nullptr) {
        return std::nullopt;
    }
    takeSample();
    commitStore(Commit::Last);
    return recorder->status();
}

} // namespace tidemark
