#pragma once

#include "engine/pipeline/intake/intake.h"
#include "engine/pipeline/store/stored_sources.h"
#include "engine/recording/store/store_recorder.h"

#include <set>

namespace tidemark {

/// The engine's side of a store that it writes: which sources it has, and how far each has been applied.
class KeptStore {
public:
    StoredSources sources;
    /// When the last run wrote it.
    Time stopped = Time::max();
    /// It holds the units of the stored readings, which later ones are converted to.
    UnitTurn units = {};
    /// These sources have taken over the stations of other inputs, and have yet to show that they read the same.
    std::set<SourceId> unconfirmed = {};
    bool isClosed = false;

    /// Takes the bookmarks of the running sources. No batch may be in flight.
    void collect(const Intake& intake);
    /// Call it after any other change to `sources`.
    void notesChanged() { m_notesAreStale = true; }
    bool hasNews() const { return m_notesAreStale || m_bookmarksAreStale; }
    const StoreRecorder::Resumption& save();

private:
    StoreRecorder::Resumption m_saved;
    bool m_notesAreStale = true;
    bool m_bookmarksAreStale = true;
};

} // namespace tidemark
