#pragma once

#include "batch.h"
#include "instant.h"
#include "line_parser.h"
#include "recording_format.h"

#include <algorithm>
#include <functional>

namespace tidemark {

struct TimeSpan {
    Time first;
    Time last;

    /// Its first for 0, its last for 1.
    Time at(double fraction) const
    {
        const std::chrono::duration<long double, std::nano> start = first.time_since_epoch();
        return Time(std::chrono::round<Duration>(start + (last.time_since_epoch() - start) * fraction));
    }

    double fractionAt(Time time) const
    {
        const auto since = [this](Time t) {
            return static_cast<long double>(t.time_since_epoch().count()) - first.time_since_epoch().count();
        };
        return last > first ? static_cast<double>(since(time) / since(last)) : 1;
    }

    bool operator==(const TimeSpan&) const = default;
};

/// The fleet's median along a source, in order of position.
using Overview = std::vector<OverviewPoint>;

/// An update, or one of the other steps that a replay needs.
struct SourceStep {
    Time time;
    /// The source's own number for the station.
    StationId station = 0;
    std::uint32_t count = 0;
    StepKind kind = StepKind::Update;
    /// Where it lies on the source's timeline, which paces it. Only a recording's differs from its time.
    Time position = time;
};

struct LiveUpdate {
    Time time;
    /// The source's own number for the station.
    StationId station = 0;
    std::span<const float> readings;
    /// It had no time of its own, so it cannot be late.
    bool stampedHere = false;
};

/// A live update that is stamped further ahead of this machine's clock is dropped.
inline constexpr std::chrono::hours furthestAhead{1};

/// What a live source has to say about its link.
enum class LinkNews {
    Up,
    /// It will try again.
    Down,
    /// Something was refused or lost, and the link goes on.
    Trouble,
    /// Something harmless has happened, such as a client's coming or going.
    Event,
    /// What it is doing now, which is worth showing and not worth a message.
    Detail,
};

/// How many notes, how many bad rows and how many drops of a source are shown.
inline constexpr std::uint64_t messagesOfAKind = 5;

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
    bool seekable = false;
    std::shared_ptr<const Overview> overview = nullptr;
    /// Whether its updates have times of their own.
    bool timed = true;
    /// What to do if a live source gets nothing.
    std::string advice = {};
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
    /// Counts updates that the input is known to have had, and cannot give.
    virtual void lost(std::uint64_t /*updates*/) {}
    virtual void note(const std::string& message) = 0;
    /// The input at this position, of so many, is opened next.
    virtual void loading(std::size_t /*input*/, std::size_t /*inputs*/) {}
    /// What share of that input has been read.
    virtual void loaded(double /*share*/) {}
    /// Where a station is from this time on. A live source's threads may call it at once.
    virtual void located(std::string_view /*station*/, std::optional<Time> /*time*/, Location /*location*/) {}
};

/// Where a source puts its updates. Calls come from the source's threads, one at a time.
class SourceOutput : public InputLog {
public:
    using Fill = std::function<void(std::span<float>)>;

    virtual void opened(const SourceInfo& info) = 0;
    /// This source's own number for a station. Throws BadRow past the limit on stations.
    virtual StationId station(std::string_view name) = 0;
    /// Waits until the update is due and there is room for it, then has `fill` write its readings where the index
    /// will read them. Those that are not finite are dropped. False means that a stop or a seek has been asked
    /// for instead.
    virtual bool send(const SourceStep& step, const Fill& fill) = 0;

    // For live sources.

    /// Waits until there is room for them. They have been received, so they are taken even after a stop is asked for.
    virtual void sendAll(std::span<const LiveUpdate> updates, Instant /*arrived*/)
    {
        for (const LiveUpdate& update : updates) {
            send({update.time, update.station, static_cast<std::uint32_t>(update.readings.size())},
                 [&update](std::span<float> readings) { std::ranges::copy(update.readings, readings.begin()); });
        }
    }
    virtual void receivedBytes(std::size_t /*bytes*/) {}
    virtual void link(LinkNews /*kind*/, const std::string& /*text*/) {}

    // For sources that can seek.

    virtual bool wantsOverview() const { return false; }
    /// The keys of what must be remembered across a seek. With none, the stations' last readings are enough.
    virtual std::vector<std::string> memoryKeys() const { return {}; }
    /// False as for send().
    virtual bool sendAside(const Aside& /*aside*/, Time /*position*/) { return true; }
    /// The position that has been asked for since the last call.
    virtual std::optional<Time> takeSeek() { return std::nullopt; }
    /// The stretch to play over and over.
    virtual std::optional<TimeSpan> loop() const { return std::nullopt; }
    /// The source has reached its end. Waits, and returns true if a seek is asked for.
    virtual bool waitForSeek() { return false; }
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
