#pragma once

#include "engine/core/time.h"

namespace tidemark {

/// A server's mistake must not silence a link for days.
inline constexpr std::chrono::hours longestRetryAfter{1};

/// Reads the value of a Retry-After header, which is seconds or a date, and cuts it to longestRetryAfter. A date counts
/// from the reply's Date header, since the server's clock may be wrong, or else from `now`. Zero if it cannot be read.
Duration parseRetryAfter(const std::string& value, const std::string& dateHeader, Time now);

} // namespace tidemark
