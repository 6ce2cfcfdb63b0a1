#pragma once

#include "batch.h"
#include "line_parser.h"

#include <functional>

namespace tidemark {

struct TimeSpan {
    Time first;
    Time last;
};

/// What a source knows about itself once it has opened.
struct SourceInfo {
    Layout layout;
    /// The speed at which it is good to watch.
    double naturalSpeed = 1;
    /// At that speed, a longer silence is cut to this.
    Duration longestSilence = Duration::max();
    /// If it is known to end.
    std::optional<std::uint64_t> totalUpdates;
    /// From its first update to its last, if it has a natural end.
    std::optional<TimeSpan> span;
};

/// Takes what goes wrong in an input.
class InputLog {
public:
    virtual ~InputLog() = default;

    /// Long work asks this often, and gives up when it is true.
    virtual bool stopping() const = 0;
    /// Counts a bad row; the message is "file:line: cause". Throws if bad rows are fatal.
    virtual void skipped(const std::string& message) = 0;
    /// Counts readings that were NaN, infinite or a missing-value code.
    virtual void missing(std::size_t readings) = 0;
    virtual void note(const std::string& message) = 0;
};

/// Where a source puts its updates. All calls come from the source's thread.
class SourceOutput : public InputLog {
public:
    using Fill = std::function<void(std::span<float>)>;

    virtual void opened(const SourceInfo& info) = 0;
    /// This source's own number for a station. Throws BadRow past the limit on stations.
    virtual StationId station(std::string_view name) = 0;
    /// Waits until the update is due and there is room for it, then has `fill` write its readings where the index
    /// will read them. Those that are not finite are dropped. False means stop.
    virtual bool send(StationId station, Time time, std::uint32_t count, const Fill& fill) = 0;
};

class Source {
public:
    virtual ~Source() = default;

    /// Live updates are applied as they arrive, unless they are late; all others are paced by their times.
    virtual bool isLive() const = 0;
    /// Runs on a thread of its own until the input ends or it is told to stop. Throws InputError.
    virtual void run(SourceOutput& output) = 0;
};

} // namespace tidemark
