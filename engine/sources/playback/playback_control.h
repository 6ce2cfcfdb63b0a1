#pragma once

#include "engine/core/analysis_state.h"
#include "engine/sources/playback/output_ring.h"
#include "engine/sources/playback/pacer.h"

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace tidemark {

/// Passes seeks and loops from the engine's thread to a playing source, and the source's attachments back.
class PlaybackControl {
public:
    /// A seek interrupts the pacer. `atEnd` is notified when the source has played to its end.
    PlaybackControl(Pacer& pacer, WakeSignal& atEnd, bool wantsOverview)
        : m_pacer(pacer), m_atEnd(atEnd), m_wantsOverview(wantsOverview)
    {
    }

    OutputRing& outputs() { return m_outputs; }

    // The engine's side.

    void seek(Time position);
    void setLoop(std::optional<TimeSpan> loop);
    void setStateKeys(std::vector<std::string> keys);
    bool isWaitingAtEnd() const { return m_waitingAtEnd; }
    /// Returns the attachment of the next step that has one.
    Attachment takeAttachment();

    // The source's side.

    bool wantsOverview() const { return m_wantsOverview; }
    /// The parts of the AnalysisState that a seek must rebuild. With none, the stations' last readings are enough.
    std::vector<std::string> stateKeys() const;
    /// The position that has been requested since the last call, if any.
    std::optional<Time> takeSeek();
    std::optional<TimeSpan> loop() const;
    /// Waits at the end of the input. Returns true for a seek and false for a stop.
    bool waitForSeek();
    /// Call it before sending the step that the attachment belongs to.
    void addAttachment(Attachment attachment);
    /// Call it if that step could not be sent.
    void dropLastAttachment();

private:
    Pacer& m_pacer;
    WakeSignal& m_atEnd;
    const bool m_wantsOverview;
    std::atomic<bool> m_waitingAtEnd = false;
    OutputRing m_outputs;

    mutable std::mutex m_mutex;
    std::optional<Time> m_seek;
    std::optional<TimeSpan> m_loop;
    std::vector<std::string> m_stateKeys;
    std::deque<Attachment> m_attachments;
};

} // namespace tidemark
