#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace tidemark {

/// Encoded updates or results, end to end, each with its station. That may be a packed SeriesName.
class Messages {
public:
    void add(std::string_view station, std::string_view message, bool untimely)
    {
        m_untimely.push_back(untimely);
        m_stations += station;
        m_stationStarts.push_back(m_stations.size());
        m_bytes += message;
        m_starts.push_back(m_bytes.size());
    }

    /// Adds the others from number `first` on.
    void addFrom(const Messages& others, std::size_t first)
    {
        for (std::size_t i = first; i < others.size(); ++i) {
            add(others.station(i), others[i], others.isUntimely(i));
        }
    }

    void clear()
    {
        m_untimely.clear();
        m_stations.clear();
        m_stationStarts.resize(1);
        m_bytes.clear();
        m_starts.resize(1);
    }

    std::size_t size() const { return m_starts.size() - 1; }
    bool empty() const { return size() == 0; }
    std::string_view station(std::size_t i) const { return piece(m_stations, m_stationStarts, i); }
    std::string_view operator[](std::size_t i) const { return piece(m_bytes, m_starts, i); }
    /// Whether a receiver will drop it for its time, so that it must not be kept as its station's last.
    bool isUntimely(std::size_t i) const { return m_untimely[i]; }
    /// The message without its line ending, which a broker does not need.
    std::string_view payload(std::size_t i) const
    {
        const std::string_view message = (*this)[i];
        return message.substr(0, message.size() - (message.ends_with('\n') ? 1 : 0));
    }
    /// The bytes of message `first` and of all later ones.
    std::string_view from(std::size_t first) const { return std::string_view(m_bytes).substr(m_starts[first]); }
    /// The bytes of `count` messages, from message `first` on.
    std::string_view from(std::size_t first, std::size_t count) const
    {
        return from(first).substr(0, m_starts[first + count] - m_starts[first]);
    }
    /// How many messages lie wholly before the last `bytes` bytes.
    std::size_t wholeBefore(std::size_t bytes) const
    {
        return std::ranges::upper_bound(m_starts, m_bytes.size() - bytes) - m_starts.begin() - 1;
    }

private:
    static std::string_view piece(std::string_view all, const std::vector<std::size_t>& starts, std::size_t i)
    {
        return all.substr(starts[i], starts[i + 1] - starts[i]);
    }

    std::vector<bool> m_untimely;
    std::string m_stations;
    std::vector<std::size_t> m_stationStarts = {0};
    std::string m_bytes;
    std::vector<std::size_t> m_starts = {0};
};

} // namespace tidemark
