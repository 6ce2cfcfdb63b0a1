#pragma once

#include <bitset>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tidemark {

/// Holds back rows such as "Total,41" until it is known whether they end the table. Only the first row of each such
/// name is held, since a name that recurs is a station's.
class SummaryRows {
public:
    struct Held {
        std::vector<std::string> cells;
        std::string line;
        std::size_t number = 0;
    };

    /// Returns false if the row is to be read, after those that take() returns. `label` is its station or first cell.
    bool hold(std::string_view label, std::span<const std::string_view> cells, std::string_view line,
              std::size_t number)
    {
        const bool first = !std::exchange(m_anyRow, true);
        if (label.size() < 3 || label.back() < ':' || !isNewSummary(label) || first) {
            return false;
        }
        m_held.push_back({{cells.begin(), cells.end()}, std::string(line), number});
        return true;
    }
    bool empty() const { return m_held.empty(); }
    std::vector<Held> take();

private:
    bool isNewSummary(std::string_view label);

    bool m_anyRow = false;
    std::bitset<32> m_metNames;
    std::vector<Held> m_held;
};

} // namespace tidemark
