#pragma once

#include <cstddef>
#include <limits>
#include <string_view>

namespace tidemark {

/// The "3.5" of "(3.5)" or "3.5-", as accounts write a negative number. Empty for other text.
std::string_view sizeInAccounts(std::string_view cell);

/// Tells from an input's first readings whether brackets and a trailing minus are signs there.
class AccountingSigns {
public:
    void preview(std::string_view cell);
    /// `size` is the number that sizeInAccounts() has found in the cell.
    bool isNegative(std::string_view cell, double size) const;

private:
    std::size_t m_count = 0;
    double m_lowest = std::numeric_limits<double>::infinity();
    double m_highest = 0;
    bool m_fractions = false;
};

} // namespace tidemark
