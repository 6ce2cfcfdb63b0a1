#pragma once

#include "engine/core/station_names.h"
#include "engine/sources/source.h"
#include "engine/sources/source_messages.h"

namespace tidemark {

/// Takes a source's data without an engine or pacing. It collects the updates, and a recording's initial state.
class CollectingOutput : public SourceOutput {
public:
    /// `stop` is asked before each update; `showMessage` gets what SourceMessages lets through.
    CollectingOutput(bool strict, std::function<bool()> stop, const MessageLimiter::Tell& showMessage,
                     const Clock& clock = systemClock());
    ~CollectingOutput() override { finishMessages(); }

    /// Says how many messages were left out. Call it when the source has ended.
    void finishMessages() { m_messages.tellAllCounts(); }

    std::uint64_t updates() const { return m_updates; }
    std::uint64_t skippedRows() const { return m_skipped; }
    std::uint64_t droppedUpdates() const { return m_dropped; }
    std::uint64_t refusedSenders() const { return m_refusedSenders; }
    /// The readings that were left out as too large for single precision.
    std::uint64_t overflowedReadings() const { return m_overflowed; }

    bool stopping() const override { return m_stop(); }
    UnitTurn unitTurn() const override { return m_unitTurn; }
    void report(const SourceEvent& event) override;
    StationId station(std::string_view name) override { return m_names.admit(name); }
    bool send(const SourceStep& step, const Fill& fill) override;
    void sendReceived(std::span<const SourceStep> updates, Instant arrived) override;

protected:
    /// The readings are finite, and have the width that the precision of limits() asks for.
    virtual void take(const SourceStep& step, Readings readings) = 0;

    const StationNames& names() const { return m_names; }
    /// Only for an output that keeps no station's number. See renumberStations().
    void forgetNames() { m_names = {}; }
    /// Tells the user that take() leaves this update out. `cause` is a fixed text.
    void tellDropped(const SourceStep& step, std::string_view cause);

private:
    void skip(const SkippedRow& row);
    void collect(const SourceStep& step);

    bool m_strict;
    std::function<bool()> m_stop;
    SourceMessages m_messages;
    StationNames m_names;
    UnitTurn m_unitTurn;
    ReadingBuffer m_readings;
    std::uint64_t m_updates = 0;
    std::uint64_t m_skipped = 0;
    std::uint64_t m_dropped = 0;
    std::uint64_t m_refusedSenders = 0;
    std::uint64_t m_overflowed = 0;
    bool m_pastStart = false;
};

} // namespace tidemark
