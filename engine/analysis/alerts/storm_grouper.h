#pragma once

#include "engine/core/alert.h"

namespace tidemark {

/// Lets the first few alerts of a cause through, and gathers those that follow closely into one.
class StormGrouper {
public:
    static constexpr std::uint64_t aloneInAWindow = 5;
    static constexpr std::size_t largestGroup = 10'000;

    /// Appends it to `out` unless it is held back. A window opens with the first alert of its cause.
    void add(Alert alert, Time now, Duration window, std::vector<Alert>& out);
    /// Appends the groups whose windows have closed by this time.
    void advance(Time now, std::vector<Alert>& out)
    {
        if (now >= m_nextClosing) {
            close(now, out);
        }
    }
    /// Appends all that are held back.
    void flush(std::vector<Alert>& out) { close(Time::max(), out); }

    template <typename Archive>
    void fields(Archive& archive)
    {
        archive(m_windows, m_nextClosing);
    }

private:
    struct Window {
        Time closes;
        std::uint64_t alone = 0;
        /// Its cases are those that are held back.
        Alert group;

        template <typename Archive>
        void fields(Archive& archive)
        {
            archive(closes, alone, group);
        }
    };

    void close(Time now, std::vector<Alert>& out);

    std::vector<Window> m_windows;
    Time m_nextClosing = Time::max();
};

} // namespace tidemark
