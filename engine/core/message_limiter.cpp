#include "engine/core/message_limiter.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

constexpr Duration longestQuietTime = std::chrono::minutes(1);
constexpr Duration longestCountInterval = std::chrono::hours(1);
/// A kind that has been quiet for this long is new again.
constexpr Duration kindLifetime = std::chrono::minutes(10);
/// Further kinds count as one, for as long as this many are active.
constexpr std::size_t mostKinds = 32;
constexpr std::size_t mostPlacesNamed = 10;

} // namespace

MessageLimiter::MessageLimiter(std::uint64_t firstFew, Tell tell, const Clock& clock)
    : m_firstFew(firstFew), m_tell(std::move(tell)), m_clock(clock)
{
}

void MessageLimiter::offer(std::string_view kind, const std::function<std::string()>& message)
{
    if (LeftOut* const leftOut = tellOrCount(kind, message); leftOut != nullptr && leftOut->count == 1) {
        leftOut->example = message();
    }
}

void MessageLimiter::offer(std::string_view kind, std::string_view place, std::string_view text,
                           const std::function<std::string()>& message)
{
    LeftOut* const leftOut = tellOrCount(kind, message);
    if (leftOut == nullptr) {
        return;
    }
    if (leftOut->count == 1) {
        leftOut->example = text;
    }
    if (place.empty() || std::ranges::find(leftOut->places, place) != leftOut->places.end()) {
        return;
    }
    if (leftOut->places.size() < mostPlacesNamed) {
        leftOut->places.emplace_back(place);
    } else {
        leftOut->morePlaces = true;
    }
}

MessageLimiter::Kind& MessageLimiter::find(std::string_view name, Instant now)
{
    if (const auto known = m_kinds.find(name); known != m_kinds.end()) {
        return known->second;
    }
    if (m_kinds.size() >= mostKinds) {
        tellDueCounts();
        std::erase_if(m_kinds, [now](const auto& each) { return now - each.second.last >= each.second.quietTime; });
    }
    return m_kinds[std::string(m_kinds.size() < mostKinds ? name : "")];
}

MessageLimiter::LeftOut* MessageLimiter::tellOrCount(std::string_view name, const std::function<std::string()>& message)
{
    const Instant now = m_clock.now();
    Kind& kind = find(name, now);
    const Duration quiet = kind.told == 0 ? Duration() : now - kind.last;
    if (quiet >= kind.quietTime || now >= kind.leftOut.due) {
        tellCount(kind);
    }
    if (quiet >= kindLifetime) {
        kind = {};
    }
    kind.last = now;
    if (kind.told < m_firstFew) {
        ++kind.told;
        m_tell(message());
        return nullptr;
    }
    if (quiet >= kind.quietTime) {
        kind.quietTime = std::min(2 * kind.quietTime, longestQuietTime);
        m_tell(fmt::format("{} (again, after {:.0f} s)", message(), toSeconds(quiet)));
        return nullptr;
    }
    if (++kind.leftOut.count == 1) {
        ++m_untoldCounts;
        kind.leftOut.due = now + kind.countInterval;
    }
    return &kind.leftOut;
}

std::string MessageLimiter::LeftOut::describe() const
{
    return fmt::format("{}{}{}left out {} more like this: {}", fmt::join(places, ", "), morePlaces ? " and others" : "",
                       places.empty() ? "" : ": ", count, example);
}

void MessageLimiter::tellCount(Kind& kind)
{
    if (kind.leftOut.count > 0) {
        --m_untoldCounts;
        kind.countInterval = std::min(6 * kind.countInterval, longestCountInterval);
        m_tell(std::exchange(kind.leftOut, {}).describe());
    }
}

/// The counts come in the order of their last messages, so that the last line is about the latest.
void MessageLimiter::tellCountsIf(const std::function<bool(const Kind&)>& isDue)
{
    std::vector<Kind*> due;
    for (auto& [name, kind] : m_kinds) {
        if (isDue(kind)) {
            due.push_back(&kind);
        }
    }
    std::ranges::sort(due, {}, &Kind::last);
    for (Kind* const kind : due) {
        tellCount(*kind);
    }
}

void MessageLimiter::tellDueCounts()
{
    if (m_untoldCounts > 0) {
        tellCountsIf([now = m_clock.now()](const Kind& kind) {
            return now >= kind.leftOut.due || now - kind.last >= kind.quietTime;
        });
    }
}

void MessageLimiter::tellAllCounts()
{
    tellCountsIf([](const Kind& /*kind*/) { return true; });
}

std::vector<std::string> MessageLimiter::untoldCounts() const
{
    std::vector<std::string> lines;
    for (const auto& [name, kind] : m_kinds) {
        if (kind.leftOut.count > 0) {
            lines.push_back(kind.leftOut.describe());
        }
    }
    return lines;
}

std::string kindOfMessage(std::string_view text, bool keepsCodes)
{
    constexpr std::size_t longest = 80;
    std::string kind;
    while (!text.empty() && kind.size() < longest) {
        // Quoted input may have quotes of its own, so it ends only at a quote that ends a word.
        std::size_t end = text.starts_with('"') ? text.find('"', 1) : 0;
        while (end > 0 && end < text.size() - 1 && std::string_view(" ,;:)").find(text[end + 1]) == std::string::npos) {
            end = text.find('"', end + 1);
        }
        const std::string_view word = text.substr(0, text.find(' ', end));
        if (word.find_first_of("\"/0123456789") == std::string_view::npos || (keepsCodes && word.starts_with('-'))) {
            kind.append(word.substr(0, longest)).append(" ");
        }
        text.remove_prefix(word.ends_with(';') ? text.size() : std::min(word.size() + 1, text.size()));
    }
    return kind;
}

} // namespace tidemark
