#pragma once

#include "engine/pipeline/intake/intake.h"
#include "engine/pipeline/store/stored_sources.h"
#include "engine/recording/store/store_recorder.h"

namespace tidemark {

/// The engine's side of a store that it writes: which sources it has, and how far each has been applied.
class KeptStore {
public:
    StoredSources sources;
    /// It holds the units of the stored readings, which later ones are converted to.
    UnitTurn units = {};
    /// The sources that have changed, and have yet to give a step. Until then, what they replace is kept, since the
    /// change may be a slip of the keyboard. Each has the id of the source that it replaces: its own if only its inputs
    /// are others.
    std::map<SourceId, SourceId> unconfirmed = {};
    bool isClosed = false;

    /// Takes the bookmarks of the running sources. No batch may be in flight.
    void collect(const Intake& intake);
    /// Call it after any other change to `sources`.
    void notesChanged() { m_notesAreStale = true; }
    bool hasNews() const { return m_notesAreStale || m_bookmarksAreStale; }
    const StoreRecorder::EngineData& save();

private:
    StoreRecorder::EngineData m_saved;
    bool m_notesAreStale = true;
    bool m_bookmarksAreStale = true;
};

} // namespace tidemark
