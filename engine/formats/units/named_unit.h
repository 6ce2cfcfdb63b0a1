#pragma once

#include "engine/formats/units/unit_hints.h"

#include <span>
#include <vector>

namespace tidemark {

/// What a column's name says of its unit, as in "Temp (°F)", "power.draw [W]", "Temp, °C" and "temperature_F".
struct NamedUnit {
    /// The name must outlive this.
    explicit NamedUnit(std::string_view name);

    /// The name up to the tag.
    std::string_view stem;
    /// The text where a unit would be, whether or not it is one.
    std::string_view tag;
    /// Whether the tag is in brackets or after a comma, and not just the last word.
    bool isBracketed;
    /// Whether a word such as "max" follows it, without which the name would be another variable's.
    bool isInside = false;
    UnitHints hints;
    Unit unit;
};

/// The name up to its unit, or all of it if it has no known unit.
std::string_view nameWithoutUnit(std::string_view name);

/// The units in the names of the `chosen` columns. A tag that has other meanings is no unit if other columns show that
/// it is a label, as "Door (out)" does for "Door (in)", and "Phase (B)" for "Phase (C)".
std::vector<NamedUnit> unitsInNames(std::span<const std::string> columns, std::span<const std::size_t> chosen);

/// The unit of a variable whose format states it apart from the name. If it only repeats the name's tag, the name
/// decides whether it is a unit.
Unit statedUnit(std::string_view name, std::string_view unit);

} // namespace tidemark
