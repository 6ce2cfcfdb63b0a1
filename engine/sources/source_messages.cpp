#include "engine/sources/source_messages.h"

#include <fmt/format.h>

#include <utility>

namespace tidemark {
namespace {

/// Splits "place: text". The place is empty if there is none.
std::pair<std::string_view, std::string_view> splitPlace(std::string_view message)
{
    const std::size_t colon = message.find(": ");
    return colon == std::string_view::npos ? std::pair(std::string_view(), message)
                                           : std::pair(message.substr(0, colon), message.substr(colon + 2));
}

std::string_view withoutLineNumber(std::string_view place)
{
    const std::size_t last = place.find_last_not_of("0123456789");
    return last != std::string_view::npos && place[last] == ':' ? place.substr(0, last) : place;
}

} // namespace

SourceMessages::SourceMessages(std::string title, const MessageLimiter::Tell& tell,
                               const MessageLimiter::Tell& tellOfLink, const Clock& clock)
    : m_title(std::move(title)), m_limiters{{{messagesOfAKind, tell, clock},
                                             {messagesOfAKind, tell, clock},
                                             {messagesOfAKind, tell, clock},
                                             {1, tell, clock},
                                             {messagesOfAKind, tellOfLink, clock},
                                             {1, tellOfLink, clock},
                                             {messagesOfAKind, tellOfLink, clock}}}
{
}

void SourceMessages::add(const SourceNote& note)
{
    const auto [place, text] = splitPlace(note.message);
    m_limiters[Notes].offer(kindOfMessage(text, true), place, text, [&] { return std::string(note.message); });
}

void SourceMessages::add(const SkippedRow& row)
{
    const auto [place, text] = splitPlace(row.message);
    m_limiters[BadRows].offer(kindOfMessage(text), withoutLineNumber(place), text,
                              [&] { return std::string(row.message); });
}

void SourceMessages::add(const LostUpdates& lost)
{
    if (lost.count > 0) {
        m_limiters[Lost].offer("lost", [&] {
            return fmt::format("{}: {} {} lost", m_title, lost.count, lost.count == 1 ? "update was" : "updates were");
        });
    }
}

void SourceMessages::add(const LinkEvent& link)
{
    using enum LinkEventKind;
    const bool isState = link.kind == Up || link.kind == Down;
    if (link.kind == Detail || (isState && std::exchange(m_linkState, link.text) == link.text)) {
        return;
    }
    const Topic topic = isState ? LinkStates : (link.kind == Trouble ? LinkTroubles : LinkNews);
    m_limiters[topic].offer(kindOfMessage(link.text),
                            [&] { return std::string(link.text) + (link.kind == Down ? "; trying again" : ""); });
}

void SourceMessages::addDrop(std::string_view cause, const std::function<std::string()>& what)
{
    const auto describe = [&] { return describeDrop(cause, what()); };
    m_limiters[Drops].offer(cause, std::cref(describe)); // A reference fits in a std::function without an allocation.
}

std::string SourceMessages::describeDrop(std::string_view cause, const std::string& what) const
{
    return fmt::format("{}: dropped {}: {}", m_title, what, cause);
}

void SourceMessages::tellDueCounts()
{
    for (MessageLimiter& limiter : m_limiters) {
        limiter.tellDueCounts();
    }
}

void SourceMessages::tellAllCounts()
{
    for (MessageLimiter& limiter : m_limiters) {
        limiter.tellAllCounts();
    }
}

std::vector<std::string> SourceMessages::untoldCounts() const
{
    std::vector<std::string> lines;
    for (std::size_t topic = 0; topic < TopicCount; ++topic) {
        for (const std::string& line : m_limiters[topic].untoldCounts()) {
            lines.push_back(topic >= LinkStates ? fmt::format("{}: {}", m_title, line) : line);
        }
    }
    return lines;
}

} // namespace tidemark
