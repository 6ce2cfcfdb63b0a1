#pragma once

#include "engine/formats/time/time_zone.h"

#include <optional>

namespace tidemark {

/// Such as "EDT".
struct ZoneAbbreviation {
    enum class Meaning {
        /// One offset, wherever it is written.
        Fixed,
        /// One offset beside a time. But a column that is headed "EST" may follow summer time.
        Winter,
        /// Several offsets, such as those of India, Ireland and Israel. The one given is North America's, if any.
        Several,
    };

    std::string_view name;
    std::string_view offset;
    Meaning meaning = Meaning::Fixed;
    bool northAmerican = false;
};

/// Null for other text. Case matters.
const ZoneAbbreviation* findZoneAbbreviation(std::string_view text);

/// The zones that the rows of one input name, each in a cell of its own or after its time.
class RowZones {
public:
    /// Plain numbers are hours or seconds by their size, unless they are said to be `minutes`.
    RowZones(bool minutes, bool northAmerican) : m_minutes(minutes), m_northAmerican(northAmerican) {}

    /// Takes an abbreviation, an offset or a name of the tz database. Returns null for other text, and for "CST" and
    /// its like unless the input has shown that it is from North America. The zone is valid until the next call.
    TimeZone* find(std::string_view text);
    /// The name that TimeZone takes for this text; empty if there is none.
    std::string nameOf(std::string_view text);

private:
    bool m_minutes;
    bool m_northAmerican;
    std::map<std::string, TimeZone, std::less<>> m_zones;
};

/// Whether the text is an abbreviation, an offset such as "-05:00" or a name such as "Europe/Berlin".
bool looksLikeZone(std::string_view text);

} // namespace tidemark
