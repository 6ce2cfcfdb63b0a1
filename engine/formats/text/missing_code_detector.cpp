#include "engine/formats/text/missing_code_detector.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tidemark {
namespace {

/// The usual codes are runs of nines, the limits of integer types, what common sensors send when unplugged, and huge
/// numbers.
bool isUsualCode(double value)
{
    constexpr std::array codes = {-127.F, -200.F, 32767.F, -32767.F, -32768.F, 65535.F, 7999.F, -7999.F, -6999.F};
    const std::string text = fmt::format("{}", std::abs(value));
    const bool nines = text.find_first_not_of("9.") == std::string::npos && (value <= -9 || value >= 99);
    return nines || std::abs(value) >= 1e9F || std::ranges::count(codes, value) > 0;
}

} // namespace

std::optional<MissingCodeDetector::Suspect> MissingCodeDetector::suspect() const
{
    if (m_count > 0 && std::isinf(m_low.next)) { // All readings are equal, so there is nothing to compare with.
        const bool odd = isUsualCode(m_low.lowest) && m_low.lowest != 99 && std::abs(m_low.lowest) < 1e9F;
        return odd ? std::optional(Suspect{m_low.lowest, m_count}) : std::nullopt;
    }
    for (const bool high : {false, true}) {
        const LowEnd& end = high ? m_high : m_low;
        const LowEnd& other = high ? m_low : m_high;
        const double value = high ? -end.lowest : end.lowest;
        const double gap = static_cast<double>(end.next) - end.lowest;
        const double farthest = isUsualCode(high ? other.lowest : -other.lowest) ? other.next : other.lowest;
        const double spread = std::max(-static_cast<double>(farthest) - end.next, 0.0);
        const bool onlyNegative = !high && value < 0 && end.next >= 0;
        const bool repeated = end.count >= 3 && m_count - end.count >= 10 && spread > 0;
        const bool apart = std::abs(value) > std::abs(end.next) && gap > spread / 2;
        if (isUsualCode(value)
                ? apart || onlyNegative
                : repeated && ((value == -1 && onlyNegative && spread > 10) || (value != 0 && gap > 10 * spread))) {
            return Suspect{value, end.count};
        }
    }
    return std::nullopt;
}

std::optional<std::string> MissingCodeDetector::warning() const
{
    const std::optional<Suspect> odd = suspect();
    if (!odd) {
        return std::nullopt;
    }
    return fmt::format("warning: {0} looks like a code for a missing value, and is taken as a reading ({1} of {2}); to "
                       "drop it, give --missing {0}",
                       odd->value, odd->count, m_count);
}

} // namespace tidemark
