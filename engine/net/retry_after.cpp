#include "engine/net/retry_after.h"

#include <algorithm>
#include <cstdlib>
#include <ctime>

namespace tidemark {
namespace {

/// The three forms of RFC 9110, section 5.6.7. strptime knows the English names in any locale.
std::optional<std::time_t> parseHttpDate(const std::string& text)
{
    for (const char* const form : {"%a, %d %b %Y %T", "%a, %d-%b-%y %T", "%a %b %d %T %Y"}) {
        if (std::tm parts{}; strptime(text.c_str(), form, &parts) != nullptr) {
            return timegm(&parts);
        }
    }
    return std::nullopt;
}

} // namespace

Duration parseRetryAfter(const std::string& value, const std::string& dateHeader, Time now)
{
    using std::chrono::seconds;
    const std::optional<std::time_t> date = parseHttpDate(value);
    const seconds wait(date ? *date - parseHttpDate(dateHeader).value_or(std::chrono::system_clock::to_time_t(now))
                            : std::strtoll(value.c_str(), nullptr, 10));
    return std::clamp<seconds>(wait, {}, longestRetryAfter);
}

} // namespace tidemark
