#pragma once

#include "engine/core/receipt.h"
#include "engine/core/step.h"
#include "engine/fleet/memory_cap.h"
#include "engine/formats/units/leading_units.h"
#include "engine/sources/resumption.h"
#include "engine/sources/source_events.h"

#include <functional>
#include <span>

namespace tidemark {

class PlaybackControl;

/// The engine's settings that bound what a source may keep.
struct SourceLimits {
    /// With an expiry, stations are forgotten in time, so an input may have any number of names.
    std::optional<Duration> expiry;
    MemoryCap memory;
    Precision precision = Precision::Auto;
    /// Whether the output is better served by a view of a long sliding window than by a copy.
    bool takesWindowViews = false;
};

class SourceLog {
public:
    virtual ~SourceLog() = default;
    virtual void report(const SourceEvent& event) = 0;
    /// Long work asks this often, and gives up when it is true.
    virtual bool stopping() const = 0;
    virtual SourceLimits limits() const { return {}; }
    /// The source's place among those whose readings share a unit.
    virtual UnitTurn unitTurn() const { return {}; }
};

/// Where a source puts its steps. Calls come from the source's threads, one at a time.
class SourceOutput : public SourceLog {
public:
    /// The room has the step's count and width.
    using Fill = std::function<void(ReadingRoom)>;

    /// Returns this source's own number for a station.
    virtual StationId station(std::string_view name) = 0;
    /// Lets the output drop its table of names if that has grown large. True if it has: all numbers given so far are
    /// then void. A source whose names may pass calls this often, at points where it has no unsent step.
    virtual bool renumberStations() { return false; }
    /// Waits until the step is due and there is room, then calls `fill` to write its readings in place. Readings that
    /// are not finite are dropped. Returns false if a stop or a seek was requested instead.
    virtual bool send(const SourceStep& step, const Fill& fill) = 0;
    /// For live updates. They have already been received, so they are taken even after a stop was requested.
    virtual void sendReceived(std::span<const SourceStep> updates, Instant arrived) = 0;
    /// The same, for a source whose threads take turns. The output may call `endTurn` before it copies the readings,
    /// and the next thread may then make its calls. The updates keep their order.
    virtual void sendReceivedInTurn(std::span<const SourceStep> updates, Instant arrived,
                                    const std::function<void()>& /*endTurn*/)
    {
        sendReceived(updates, arrived);
    }
    /// These two are send() and sendReceived() for a step whose readings are this window.
    virtual bool sendWindow(const SourceStep& step, const WindowView& window)
    {
        return send(step, [&window](ReadingRoom room) { room.fill(window.readings); });
    }
    virtual void sendReceivedWindow(const SourceStep& update, const WindowView& /*window*/, Instant arrived)
    {
        sendReceived({&update, 1}, arrived);
    }
    /// For a source that can have updates again which were sent but never arrived. Only its own thread may use it.
    virtual Receipt receipt() { return alreadyArrived; }
    /// Whether it holds the stations' readings, as an engine does, and so has a use for warm-up steps.
    virtual bool holdsState() const { return false; }

    /// Null unless a store keeps the source's place. It belongs to the source, which may use it up.
    virtual Resumption* resumption() { return nullptr; }
    /// These two need that, and a source that sends from one thread.
    virtual void mark(std::span<const Mark> /*marks*/) {}
    virtual void keepPreamble(std::uint32_t /*input*/, const std::string& /*name*/, std::string_view /*text*/) {}

    /// The user's requests to seek and loop. Null if this output makes none.
    virtual PlaybackControl* playback() { return nullptr; }
};

class Source {
public:
    virtual ~Source() = default;
    /// Live updates are applied as they arrive, unless they are late. All others are paced by their times.
    virtual bool isLive() const = 0;
    /// Runs on a thread of its own until the input ends or the output is stopping. Throws InputError.
    virtual void run(SourceOutput& output) = 0;
};

} // namespace tidemark
