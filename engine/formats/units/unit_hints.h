#pragma once

#include "engine/formats/units/unit.h"

#include <bitset>
#include <string>

namespace tidemark {

using Quantities = std::bitset<64>;

inline std::size_t placeOf(Quantity quantity)
{
    return static_cast<std::size_t>(quantity);
}

/// What the words of a column's name say about its unit.
class UnitHints {
public:
    UnitHints() = default;
    /// The name is without its unit.
    explicit UnitHints(std::string_view name);

    /// Whether the name has a word for this quantity, as "rain" is for a length.
    bool suggest(Quantity quantity) const { return m_quantities[placeOf(quantity)]; }
    /// Whether it has a word for any. Quantity::None stands for things that go by letters, such as gates.
    bool any() const { return m_quantities.any(); }

    /// Like Unit::spelled(), but as it is meant under this name: "in" is inHg for a pressure.
    Unit unitOf(std::string_view spelling) const;

private:
    Quantities m_quantities;
    bool m_difference = false;
};

/// Whether the spelling of a unit is as often something else: a letter, "in", "min", or the code of a place.
bool hasOtherMeanings(std::string_view spelling);

} // namespace tidemark
