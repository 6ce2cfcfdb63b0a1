#pragma once

#include "engine/formats/records/record_roles.h"

namespace tidemark {

/// Tells the fields that hold readings from those that describe them, for --variables all.
class ReadingFields {
public:
    enum class Content {
        /// Null, a gap, an object or an empty array.
        Nothing,
        Text,
        /// Such as "21.5" and "21.5 C". In a field that has had text, that is a code.
        QuotedNumber,
        Number,
    };

    ReadingFields(const ColumnChoice& choice, const RecordSample& sample, const RecordRoles& roles);

    /// False for a field that is or is named like a station, a time, a position, a group, a unit or a flag.
    bool mayHoldReadings(const std::string& field) const;
    Content contentOf(const std::string& field, const Picked& picked) const;
    /// Whether it has a number that is not in quotes.
    static bool hasBareNumber(const Picked& picked);

private:
    Content contentOf(const std::string& field, std::string_view text) const;

    ColumnChoice m_numberStyle;
    /// The format's parser passes on only the fields that hold numbers.
    bool m_allNumbers;
    bool m_senml;
    ColumnNames m_described;
};

} // namespace tidemark
