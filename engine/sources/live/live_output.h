#pragma once

#include "engine/formats/wire/variable_statement.h"
#include "engine/net/waiting.h"
#include "engine/sources/sliding_windows.h"
#include "engine/sources/source.h"

#include <atomic>
#include <mutex>

namespace tidemark {

/// Updates that one thread has read and not yet delivered. Their series are still names.
struct GatheredUpdates {
    /// The readings are copied unless `inPlace` says that they stay valid until they are delivered.
    void add(const SeriesName& series, std::optional<Time> time, Readings values, bool inPlace);
    void clear();

    /// An update whose `received` is null has its readings in `readings`, after those of the earlier updates and
    /// aligned for their width.
    std::vector<SourceStep> updates;
    std::vector<char> readings;
    /// The packed names end to end, and where each one ends.
    std::string names;
    std::vector<std::size_t> nameEnds;
    /// One for each update with --window, and otherwise none. See identityOf().
    std::vector<std::size_t> identities;
    std::vector<Mark> marks;
    std::size_t bytes = 0;
    Instant arrived;
    Time arrivalTime;
};

/// A live source's access to its SourceOutput. Any of the source's threads may use it.
class LiveOutput {
public:
    LiveOutput(SourceOutput& output, std::string title, std::string advice, ColumnChoice choice);

    const std::string& title() const { return m_title; }
    const ColumnChoice& choice() const { return m_choice; }
    bool holdsState() const { return m_output.holdsState(); }
    SourceLimits limits() const { return m_output.limits(); }
    const UnitTurn& unitTurn() const { return m_unitTurn; }
    bool hasSlidingWindow() const { return m_slidingWindowLength > 0; }
    /// Never waits for another thread's delivery.
    bool stopping();
    const StopCheck& stop() const { return m_stop; }

    /// Waits until the engine has room for all of the updates. It fills in their stations, times and addresses.
    void deliver(GatheredUpdates& gathered);
    /// How many updates have been delivered.
    std::uint64_t delivered() const { return m_delivered; }
    /// Only for a source that delivers from one thread.
    Receipt receipt() { return m_output.receipt(); }
    /// See SourceOutput.
    const Resumption* resumption() const { return m_output.resumption(); }
    void keepPreamble(std::uint32_t input, const std::string& name, std::string_view text)
    {
        m_output.keepPreamble(input, name, text);
    }
    /// The variables of earlier layouts stay listed.
    void describe(const Layout& layout);
    /// Describes the source anew if the variable is new, or has had no unit so far.
    void describeVariable(const Variable& variable);
    /// Throws BadRow if the row's statement contradicts that of any of the source's senders.
    void requireAgreement(const Row& row);
    /// Describes the source anew if its readings have turned out to be given in another unit.
    void describeUnit();
    /// For the events that have no function of their own here.
    void report(const SourceEvent& event);
    void note(const std::string& message) { report(SourceNote{m_title + ": " + message}); }
    /// Never waits for another thread's delivery.
    void located(const StationLocated& event) { m_output.report(event); }
    void dropped(std::uint64_t updates, const std::string& cause);
    /// Up is reported only the first time and after a Down, when its text is changed to say "reconnected".
    void reportLink(LinkEventKind kind, const std::string& text);

    /// Stops the source's other threads when one has failed. The first failure is kept for rethrowFailure().
    void fail(std::exception_ptr failure);
    void rethrowFailure() const;

private:
    void passThroughSlidingWindow(SourceStep update, std::string_view name, std::size_t identity, Instant arrived);
    void restoreWindow(std::string_view name);
    void sendWindows(Instant arrived);
    bool list(const Variable& variable);
    bool takeLeadingUnit();

    const std::string m_title;
    const ColumnChoice m_choice;
    const std::size_t m_slidingWindowLength;
    const UnitTurn m_unitTurn;
    const StopCheck m_stop = [this] { return stopping(); };
    std::atomic<bool> m_stopping = false;
    std::atomic<std::uint64_t> m_delivered = 0;

    mutable std::mutex m_mutex;
    SourceOutput& m_output;
    SourceInfo m_info;
    StatedVariables m_statedVariables;
    bool m_wasUp = false;
    bool m_isDown = false;
    SlidingWindows m_slidingWindows;
    /// The updates that have come out of the sliding windows, and their readings.
    std::vector<SourceStep> m_slidingUpdates;
    std::vector<char> m_slidingReadings;
    Time m_lastArrival;
    std::exception_ptr m_failure;
};

} // namespace tidemark
