#pragma once

#include "engine/core/clock.h"

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace tidemark {

/// Keeps a flood of messages to a few lines, without letting one kind of message hide another.
///
/// The first few of a kind are told, and so is the first after a quiet time. The rest are counted, and the count is
/// told when they end, or at growing intervals while they go on. One thread at a time may use it.
class MessageLimiter {
public:
    using Tell = std::function<void(const std::string&)>;

    /// `firstFew` is how many messages of a new kind are told.
    MessageLimiter(std::uint64_t firstFew, Tell tell, const Clock& clock);

    /// `message` is called only if its text is needed.
    void offer(std::string_view kind, const std::function<std::string()>& message);
    /// For a message about a place, such as a file. A count names the places of the messages that it stands for.
    void offer(std::string_view kind, std::string_view place, std::string_view text,
               const std::function<std::string()>& message);

    /// Tells the counts that are due. It is cheap while nothing is left out.
    void tellDueCounts();
    /// Tells all counts, for when no more messages will come.
    void tellAllCounts();
    /// What tellAllCounts() would tell.
    std::vector<std::string> untoldCounts() const;

private:
    /// The messages of one kind that were left out since its last count.
    struct LeftOut {
        std::uint64_t count = 0;
        std::string example;
        std::vector<std::string> places;
        bool morePlaces = false;
        Instant due;

        std::string describe() const;
    };

    struct Kind {
        std::uint64_t told = 0;
        Instant last;
        /// Both grow with use, so that a trouble that lasts for months is told less and less often.
        Duration quietTime = std::chrono::seconds(2);
        Duration countInterval = std::chrono::seconds(10);
        LeftOut leftOut;
    };

    Kind& find(std::string_view name, Instant now);
    /// Returns null if the message was told, and otherwise the count that it was added to.
    LeftOut* tellOrCount(std::string_view name, const std::function<std::string()>& message);
    void tellCount(Kind& kind);
    void tellCountsIf(const std::function<bool(const Kind&)>& isDue);

    const std::uint64_t m_firstFew;
    const Tell m_tell;
    const Clock& m_clock;
    std::map<std::string, Kind, std::less<>> m_kinds;
    std::size_t m_untoldCounts = 0;
};

/// What is left of a message without the parts that vary from one of its kind to the next: quoted text, numbers, paths
/// and the details after a semicolon. Negative numbers stay if `keepsCodes`, since they are mostly codes for missing
/// values.
std::string kindOfMessage(std::string_view text, bool keepsCodes = false);

} // namespace tidemark
