#pragma once

#include "engine/formats/records/place_watch.h"
#include "engine/formats/records/record.h"
#include "engine/formats/row.h"

#include <map>
#include <unordered_set>

namespace tidemark {

/// A field whose change shows that the records are not all of one thing.
struct WatchedField {
    enum class Kind {
        Station,
        /// A station's id, or a number or key that each record gets.
        StationOrSerial,
        Variable,
        /// Other text, whose labels may show by their times and readings that they are stations.
        Label,
    };

    bool namesStation() const { return kind == Kind::Station || kind == Kind::StationOrSerial; }

    std::string name;
    Kind kind = Kind::Station;
    /// It says what a general "value" is, so --variables can sort the records by it.
    bool namesReadings = false;
    /// It says what was measured, so all senders must agree on it.
    bool isVariableMark = false;
};

/// An id of this length is a key that one record gets, unless it comes again.
inline constexpr std::size_t shortestLongKey = 20;

/// Remembers what the watched fields have held, so that different things are not pooled.
class MixWatch {
public:
    explicit MixWatch(Medium medium) : m_medium(medium) {}

    /// Rows that name no station are named after their sender, so each sender may have a station of its own.
    void setSender(std::string_view sender) { *m_sender = sender; }

    /// The watch of one variable of several. It follows this one's sender.
    std::shared_ptr<MixWatch> ofVariable(const std::string& name);

    /// The earlier text that this one conflicts with, or null.
    const std::string* findConflict(const WatchedField& field, std::string_view text, std::optional<Time> time);
    /// Whether the field has changed as a serial number or a key does, but the records do not show that it is one.
    bool isInDoubt(const WatchedField& field) const;
    /// Whether the sender's records have shown to be of several stations, and this is not the first one's place.
    bool isOtherPlace(Location place, Time time);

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
        /// The hashes of ids that are neither numbers nor long.
        std::unordered_set<std::size_t> shortKeys = {};
        /// How many of those had a digit, and a time of their own.
        std::uint64_t likelyKeys = 0;
    };
    using Fields = std::map<std::string, Seen, std::less<>>;
    struct Sender {
        Fields fields;
        PlaceWatch places;
    };

    Sender& sender();
    bool countsOn(Seen& seen, std::string_view text, std::optional<Time> time) const;
    bool isNewKey(Seen& seen, std::string_view text, std::optional<Time> time) const;

    Medium m_medium;
    std::shared_ptr<std::string> m_sender = std::make_shared<std::string>();
    std::map<std::string, Sender, std::less<>> m_senders;
    Fields m_variables;
    std::map<std::string, std::shared_ptr<MixWatch>> m_ofVariables;
};

} // namespace tidemark
