#pragma once

#include "engine/sources/window_figures.h"

#include <memory>

namespace tidemark {

/// One station's last values. New ones are appended and none is ever overwritten, so other threads can read earlier
/// states of the window. When the room is full, the window moves to fresh room, and the old lives on for its views.
class WindowTape {
public:
    /// Oldest first. They are wide only while one of them needs that.
    Readings readings() const { return {m_room.subspan(m_first, m_size).bytes().data(), m_size, width()}; }
    std::size_t size() const { return m_size; }
    Width width() const { return m_room.isWide() ? Width::Wide : Width::Narrow; }

    /// Adds finite readings, and drops the oldest until at most `length` are left.
    void slide(Readings added, std::size_t length);
    /// Describes the window after the last slide. Returns false if it is short or much of it is new, since a copy is
    /// then cheaper for everybody.
    bool share(WindowView& view);

private:
    /// What only a window that is shared needs.
    struct Shared {
        WindowFigures figures;
        std::uint64_t lastNumber = 0;
    };

    void moveToFreshRoom(std::size_t kept, std::size_t added, Width width);

    std::shared_ptr<void> m_memory;
    ReadingRoom m_room;
    std::size_t m_first = 0;
    std::size_t m_size = 0;
    /// The window must be wide until so many readings have been dropped.
    std::size_t m_wideUntil = 0;

    /// These four are about the last slide.
    std::uint32_t m_added = 0;
    std::uint32_t m_dropped = 0;
    bool m_wasSmall = false;
    bool m_wasShared = false;
    std::unique_ptr<Shared> m_shared;
};

} // namespace tidemark
