#include "engine/pipeline/store/kept_store.h"

namespace tidemark {

void KeptStore::collect(const Intake& intake)
{
    for (const auto& runner : intake.sources()) {
        runner->advanceLedger();
        StoredSource* const stored = sources.find(runner->id());
        BookmarkLedger* const ledger = runner->ledger();
        if (stored == nullptr || ledger == nullptr) {
            continue;
        }
        if (stored->bookmarks != ledger->bookmarks()) {
            stored->bookmarks = ledger->bookmarks();
            m_bookmarksAreStale = true;
        }
        if (std::optional<Preambles> preambles = ledger->takeChangedPreambles()) {
            stored->preambles = *std::move(preambles);
            notesChanged();
        }
        if (stored->values.empty()) {
            stored->values = runner->status().info.layout.values;
            m_notesAreStale = m_notesAreStale || !stored->values.empty();
        }
    }
}

const StoreRecorder::EngineData& KeptStore::save()
{
    if (hasNews()) {
        m_saved.bookmarks = sources.saveBookmarks();
    }
    if (m_notesAreStale) {
        m_saved.notes = sources.saveNotes();
    }
    m_notesAreStale = m_bookmarksAreStale = false;
    return m_saved;
}

} // namespace tidemark
