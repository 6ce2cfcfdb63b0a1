#pragma once

#include "engine/sources/resumption.h"

#include <deque>
#include <mutex>

namespace tidemark {

/// Follows a source's bookmarks as the engine applies its steps. The source is ahead by all that is in its feed.
class BookmarkLedger {
public:
    BookmarkLedger(Bookmarks bookmarks, Preambles preambles);

    // The source's side. `published` is how many steps it has put into its feed so far.
    void add(std::span<const Mark> marks, std::uint64_t published);
    /// A step that the marks count will not go into the feed. Call it before any later one does.
    void leaveOut(std::uint64_t published);
    void keepPreamble(std::uint32_t input, const std::string& name, std::string_view text);

    // The engine's side.
    /// So many of the feed's steps have been applied or dropped.
    void advanceTo(std::uint64_t steps);
    const Bookmarks& bookmarks() const { return m_bookmarks; }
    /// Returns nothing if they are as at the last call.
    std::optional<Preambles> takeChangedPreambles();

private:
    Bookmarks m_bookmarks;

    /// Guards the members below.
    std::mutex m_mutex;
    /// Their `stepsBefore` count from the source's start, with the steps that were left out.
    std::deque<Mark> m_marks;
    /// How many steps the feed had before each that was left out, for those that the engine has not passed.
    std::deque<std::uint64_t> m_leftOut;
    std::uint64_t m_leftOutPassed = 0;
    Preambles m_preambles;
    bool m_preamblesHaveChanged = false;
};

} // namespace tidemark
