#pragma once

#include "engine/core/time.h"

namespace tidemark {

/// Times as a count of some unit, as the CF conventions write them.
class CountedTime {
public:
    /// Reads "days since 1950-01-01 00:00:00 UTC", or a unit alone, which counts from 1970. Nothing for other text.
    /// Dates before 15 October 1582 are Julian unless the calendar is `proleptic`.
    static std::optional<CountedTime> parse(std::string_view units, bool proleptic = false);

    /// A count of minutes or longer units is rounded to the millisecond, and a count of seconds or milliseconds to the
    /// microsecond, since a double holds no more digits. Nothing outside the years that a Time can hold.
    std::optional<Time> at(long double count) const;

private:
    Duration m_unit{};
    long double m_epochNanoseconds = 0;
};

} // namespace tidemark
