#pragma once

#include "engine/core/clock.h"
#include "engine/core/input_error.h"
#include "engine/formats/units/unit.h"

#include <functional>
#include <memory>
#include <optional>

namespace tidemark {

/// Readings whose unit is of another quantity than those they would share an index with.
class UnitConflict : public BadRow {
public:
    using BadRow::BadRow;
};

class UnitTurn;

/// The units that the sources of one engine convert to: for each variable and quantity, the first that any of them
/// states, in the order in which the sources were named. Any thread may use it and its turns.
class LeadingUnits {
public:
    LeadingUnits();

    /// Adds a source after all others. Later ones wait for it to state its unit, but for no longer than `patience` from
    /// now, if that is given.
    UnitTurn join(std::optional<Duration> patience = std::nullopt);

private:
    friend class UnitTurn;
    struct Seat;
    struct Shared;

    std::shared_ptr<Shared> m_shared;
};

/// A source's place in that order. Copies stand for the same source.
class UnitTurn {
public:
    /// The turn of a source that shares its index with no other.
    UnitTurn();

    /// The same turn, with this name for every input that it is asked about.
    UnitTurn named(std::string input) const;

    struct Answer {
        Unit leading;
        /// Tells the user of the conversion. Empty if there is none, or if this source has had it before.
        std::string note;
    };
    /// The unit to convert to. It waits for the earlier sources, until `stopping` is true. Throws UnitConflict.
    Answer settle(Unit unit, std::string_view input, const std::function<bool()>& stopping,
                  std::string_view variable = {}) const;
    /// Lets later sources go on, since this one has started without a unit, or has ended.
    void pass() const;
    /// Its readings have left the index, so its units no longer lead.
    void leave() const;

    /// The unit that this source's readings of the variable are given in, once it has settled one.
    Unit unit(std::string_view variable = {}) const;

private:
    friend class LeadingUnits;
    using Seat = LeadingUnits::Seat;

    UnitTurn(std::shared_ptr<LeadingUnits::Shared> shared, std::shared_ptr<Seat> seat);

    std::shared_ptr<LeadingUnits::Shared> m_shared;
    std::shared_ptr<Seat> m_seat;
    std::string m_input;
};

} // namespace tidemark
