#pragma once

#include "engine/core/recent_map.h"
#include "engine/fleet/late_updates.h"
#include "engine/formats/wire/update_encoder.h"
#include "engine/sources/collecting_output.h"
#include "engine/sources/source_spec.h"

#include <iosfwd>

namespace tidemark {

struct SendingStyle {
    WireFormat format = WireFormat::Json;
    /// Whether messages carry their time. If not, the receiver stamps updates as they arrive.
    bool times = true;
    /// Data time per real time. A live source is never paced.
    double speed = maxSpeed;
    /// Whether write() must be told which live updates a receiver will drop for their times.
    bool marksUntimely = false;
    Precision precision = Precision::Auto;
};

/// Throws UsageError for the format that cannot carry variables or groups.
[[noreturn]] void refuseSeriesInCsv();

/// Turns a source's updates into messages that read back bit for bit, each when it is due.
class EncodingOutput : public CollectingOutput {
public:
    EncodingOutput(SendingStyle style, bool strict, std::function<bool()> stop, const MessageLimiter::Tell& onMessage,
                   const Clock& clock = systemClock())
        : CollectingOutput(strict, std::move(stop), onMessage, clock), m_style(style), m_clock(clock),
          m_encoder(style.format)
    {
    }

    SourceLimits limits() const override { return {std::nullopt, {}, m_style.precision}; }
    void report(const SourceEvent& event) override;
    bool send(const SourceStep& step, const Fill& fill) override;
    void sendReceived(std::span<const SourceStep> updates, Instant arrived) override;
    bool renumberStations() override;

protected:
    /// `series` is a packed name without a group.
    virtual void write(std::string_view series, std::string_view message, bool untimely) = 0;
    /// Called when the next message may not come soon.
    virtual void flush() {}

private:
    void waitUntilDue(Time position);
    void take(const SourceStep& step, Readings readings) override;
    bool isLate(const SourceStep& step, Readings readings);

    SendingStyle m_style;
    const Clock& m_clock;
    UpdateEncoder m_encoder;
    std::string m_message;
    /// The first update's position, and when it was sent.
    std::optional<std::pair<Time, Instant>> m_start;

    /// When the live updates in hand arrived. It is empty for other sources.
    std::optional<Time> m_arrival;
    LateUpdates m_lateUpdates;
    RecentMap<LateUpdates::Sender> m_senders;
};

/// Writes the messages to a stream, and stops the source if the stream fails.
class StreamOutput final : public EncodingOutput {
public:
    StreamOutput(std::ostream& out, SendingStyle style, bool strict, std::function<bool()> stop,
                 const MessageLimiter::Tell& onMessage, const Clock& clock = systemClock())
        : EncodingOutput(style, strict, std::move(stop), onMessage, clock), m_out(out)
    {
    }

    bool stopping() const override;
    Receipt receipt() override;

private:
    void write(std::string_view series, std::string_view message, bool untimely) override;
    void flush() override;

    std::ostream& m_out;
};

} // namespace tidemark
