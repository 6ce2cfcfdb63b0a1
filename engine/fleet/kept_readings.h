#pragma once

#include "engine/core/batch.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

namespace tidemark {

/// The host's copy of each station's last readings. An index on any backend can be rebuilt from it.
class KeptReadings {
public:
    /// Copies each station's last update of the batch, which under load is a small share of them. The readings of a
    /// sliding window stay on their tape.
    void keep(const Batch& batch);
    void set(StationId id, ReadingBuffer readings);
    /// `oldIds` is the result of Fleet::renumber().
    void renumber(std::span<const StationId> oldIds);
    void widenTo(Width width) { m_width = std::max(m_width, width); }

    /// Empty for a station that has had no readings yet.
    Readings of(StationId id) const;
    /// Unlike the other functions, it may be called while another thread is in keep(), but not with that station.
    ReadingBuffer copyOf(StationId id) const;
    /// Wide from the first wide batch on.
    Width width() const { return m_width; }

private:
    struct Window {
        std::shared_ptr<const void> tape;
        Readings readings;
    };

    void keepWindow(StationId id, const WindowView* window);
    void copyIn(StationId id, Readings readings);

    /// All three go by id. The windows end with the last station that has had one.
    std::vector<ReadingBuffer> m_buffers;
    std::vector<Window> m_windows;
    /// The place of the station's last update in the batch that is being kept.
    std::vector<std::uint32_t> m_lastUpdates;
    Width m_width = Width::Narrow;
    /// Held by keep() and copyOf(). It lies apart so that this class can be moved.
    std::unique_ptr<std::mutex> m_mutex = std::make_unique<std::mutex>();
};

} // namespace tidemark
