#pragma once

#include "engine/formats/records/record.h"

#include <map>

namespace tidemark {

/// A field whose change shows that the records are not all of one thing.
struct WatchedField {
    enum class Kind {
        Station,
        /// A station's id, or a number or key that each record gets.
        StationOrSerial,
        Variable,
    };

    bool namesStation() const { return kind == Kind::Station || kind == Kind::StationOrSerial; }

    std::string name;
    Kind kind = Kind::Station;
};

/// The fields that may tell stations apart.
std::vector<WatchedField> findStationMarks(const RecordSample& sample);
/// The fields that may say what a reading with a name as general as "value" is of.
std::vector<WatchedField> findVariableMarks(const RecordSample& sample);
/// Those of `fields` that hold words which tell apart the records of one `key`, at most keys and at two or more.
ColumnNames findLabelsSideBySide(const RecordSample& sample, const ColumnNames& fields, const ColumnNames& key);

/// Remembers what the watched fields have held, so that different things are not pooled.
class MixWatch {
public:
    /// Rows that name no station are named after their sender, so each sender may have a station of its own.
    void setSender(std::string_view sender);

    /// The earlier text that this one conflicts with, or null.
    const std::string* findConflict(const WatchedField& field, std::string_view text, std::optional<Time> time);
    /// Whether the field has changed as a serial number does, but with no times to show that it is one.
    bool isInDoubt(const WatchedField& field) const;

private:
    struct Seen {
        std::string first;
        std::string last;
        std::optional<Time> lastTime;
        std::uint64_t steps = 0;
        /// 1 or -1 once known.
        int countDirection = 0;
        int timeDirection = 0;
        bool isStation = false;
    };
    using Fields = std::map<std::string, Seen, std::less<>>;

    static bool countsOn(Seen& seen, std::string_view text, std::optional<Time> time);

    std::string m_sender;
    std::map<std::string, Fields, std::less<>> m_stations;
    Fields m_variables;
};

} // namespace tidemark
