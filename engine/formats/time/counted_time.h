#pragma once

#include "engine/core/time.h"

namespace tidemark {

/// Times as a count of some unit, as the CF conventions write them.
class CountedTime {
public:
    /// In the standard one, dates before 15 October 1582 are Julian. Utc counts leap seconds too, and Tai has the dates
    /// of atomic time.
    enum class Calendar { Standard, Proleptic, Utc, Tai };

    /// Reads "days since 1950-01-01 00:00:00 UTC", or a unit alone, which counts from 1970. Nothing for other text.
    /// Throws InputError if the calendar needs leap seconds and the system has no list of them.
    static std::optional<CountedTime> parse(std::string_view units, Calendar calendar = Calendar::Standard);

    /// A count of minutes or longer units is rounded to the millisecond, and a count of seconds or milliseconds to the
    /// microsecond, since a double holds no more digits. Nothing outside the years that a Time can hold.
    std::optional<Time> at(long double count) const;

private:
    Duration m_unit{};
    /// With leap seconds, this counts those since 1972 too.
    long double m_epochNanoseconds = 0;
    bool m_hasLeapSeconds = false;
};

} // namespace tidemark
