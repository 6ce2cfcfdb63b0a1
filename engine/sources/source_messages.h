#pragma once

#include "engine/core/message_limiter.h"
#include "engine/sources/source_events.h"

#include <array>

namespace tidemark {

/// Turns what a source reports into messages for the user, as few as a MessageLimiter lets through. One thread at a
/// time may use it.
class SourceMessages {
public:
    /// `title` starts the messages about lost updates. `tellOfLink` gets those about the link, which have no title.
    SourceMessages(std::string title, const MessageLimiter::Tell& tell, const MessageLimiter::Tell& tellOfLink,
                   const Clock& clock);

    void add(const SourceNote& note);
    void add(const SkippedRow& row);
    void add(const LostUpdates& lost);
    void add(const LinkEvent& link);
    /// `cause` is one of a few fixed texts. `what` names the update, and is called only if the text is needed.
    void addDrop(std::string_view cause, const std::function<std::string()>& what);
    std::string describeDrop(std::string_view cause, const std::string& what) const;

    /// These are as in MessageLimiter.
    void tellDueCounts();
    void tellAllCounts();
    std::vector<std::string> untoldCounts() const;

private:
    /// Each has its own limiter, so that no number of bad rows can hide a note.
    enum Topic { Notes, BadRows, Drops, Lost, LinkStates, LinkTroubles, LinkNews, TopicCount };

    const std::string m_title;
    std::array<MessageLimiter, TopicCount> m_limiters;
    std::string m_linkState;
};

} // namespace tidemark
