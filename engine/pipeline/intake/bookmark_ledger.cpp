#include "engine/pipeline/intake/bookmark_ledger.h"

#include <utility>

namespace tidemark {

BookmarkLedger::BookmarkLedger(Bookmarks bookmarks, Preambles preambles)
    : m_bookmarks(std::move(bookmarks)), m_preambles(std::move(preambles))
{
}

void BookmarkLedger::add(std::span<const Mark> marks, std::uint64_t published)
{
    const std::scoped_lock lock(m_mutex);
    for (const Mark& mark : marks) {
        m_marks.emplace_back(mark).stepsBefore += published + m_leftOutPassed + m_leftOut.size();
    }
}

void BookmarkLedger::leaveOut(std::uint64_t published)
{
    const std::scoped_lock lock(m_mutex);
    m_leftOut.push_back(published);
}

void BookmarkLedger::keepPreamble(std::uint32_t input, const std::string& name, std::string_view text)
{
    const std::scoped_lock lock(m_mutex);
    if (std::string& kept = m_preambles[{input, name}]; kept != text) {
        kept = text;
        m_preamblesHaveChanged = true;
    }
}

void BookmarkLedger::advanceTo(std::uint64_t steps)
{
    const std::scoped_lock lock(m_mutex);
    for (; !m_leftOut.empty() && m_leftOut.front() <= steps; m_leftOut.pop_front()) {
        ++m_leftOutPassed;
    }
    steps += m_leftOutPassed;
    for (; !m_marks.empty() && m_marks.front().stepsBefore <= steps; m_marks.pop_front()) {
        const Mark& mark = m_marks.front();
        const std::size_t passed = std::min<std::size_t>(steps - mark.stepsBefore, mark.updatesAfter);
        if (mark.bookmark) {
            m_bookmarks.insert_or_assign(mark.lane, *mark.bookmark).first->second.updates += passed;
        } else {
            m_bookmarks.erase(mark.lane);
        }
        if (passed < mark.updatesAfter) {
            return;
        }
    }
}

std::optional<Preambles> BookmarkLedger::takeChangedPreambles()
{
    const std::scoped_lock lock(m_mutex);
    return std::exchange(m_preamblesHaveChanged, false) ? std::optional(m_preambles) : std::nullopt;
}

} // namespace tidemark
