#include "engine/formats/units/named_unit.h"

#include "engine/core/text.h"
#include "engine/formats/units/unit_text.h"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace tidemark {
namespace {

constexpr std::string_view marksBetweenWords = " _-./";

bool startsWord(std::string_view name, std::size_t at)
{
    const auto before = static_cast<unsigned char>(name[at - 1]);
    const auto here = static_cast<unsigned char>(name[at]);
    const bool afterTemp = at >= 4 && at + 1 == name.size() && sameName(name.substr(at - 4, 4), "temp");
    const bool afterSpeed = at + 3 == name.size() && name.substr(0, at).ends_with("speed");
    return marksBetweenWords.find(name[at]) == std::string_view::npos &&
           (marksBetweenWords.find(name[at - 1]) != std::string_view::npos || name.substr(at).starts_with("°") ||
            (std::islower(before) != 0 && std::isupper(here) != 0) || afterTemp || afterSpeed);
}

std::string_view stemBefore(std::string_view name, std::size_t at)
{
    name = name.substr(0, at);
    name.remove_suffix(name.ends_with("（") ? std::string_view("（").size() : 0);
    return name.substr(0, name.find_last_not_of(" _-./,([{<") + 1);
}

/// Whether a suffix is a unit after any name. Words are not, since a station may be called "Ten Knots".
bool isUnmistakable(std::string_view suffix, Unit unit)
{
    const Quantity quantity = unit.quantity();
    const bool symbol = sameName(suffix, unit.symbol()) || sameName(suffix.substr(0, 3), "deg") ||
                        sameName(suffix, "kts") || sameName(suffix, "mbar") || sameName(suffix, "kmh") ||
                        sameName(suffix, "kph");
    return (quantity == Quantity::Temperature || quantity == Quantity::Pressure || quantity == Quantity::Speed) &&
           symbol && suffix.size() > 2 && !hasOtherMeanings(suffix);
}

/// The longest suffix that is a unit or, if none is, the last word as the tag.
void readSuffix(std::string_view name, NamedUnit& named)
{
    constexpr std::size_t longestSuffix = 20;
    for (std::size_t at = name.size() - std::min(name.size(), longestSuffix + 1) + 1; at < name.size(); ++at) {
        if (!startsWord(name, at)) {
            continue;
        }
        named.stem = stemBefore(name, at);
        named.tag = name.substr(at);
        std::string divided(named.tag); // As in "wind_km_h".
        std::ranges::replace(divided, '_', '/');
        const std::string_view spelling = Unit::spelled(divided) ? divided : named.tag;
        if (!Unit::spelled(spelling) && spelling.size() > 2) {
            continue;
        }
        const UnitHints hints(named.stem);
        const Unit unit = hints.unitOf(spelling);
        // In "price_per_km" and "rain_kg_m", the unit is only part of another.
        const std::string_view before = named.stem.substr(named.stem.find_last_of(marksBetweenWords) + 1);
        const bool isPart = sameName(before, "per") || (before.size() < named.stem.size() && before.size() <= 3 &&
                                                        !hasOtherMeanings(before) && Unit::spelled(before));
        if (unit && !isPart && (hints.suggest(unit.quantity()) || isUnmistakable(spelling, unit))) {
            named.unit = unit;
            return;
        }
    }
}

/// As in "temp_f_avg". A letter there is the tag even if it is no unit, since it may show that others are labels.
void readBeforeStatistic(NamedUnit& named)
{
    constexpr auto statistics = std::to_array<std::string_view>({"avg", "average", "mean", "median", "min", "max"});
    if (std::ranges::none_of(statistics, [&](std::string_view word) { return sameName(named.tag, word); })) {
        return;
    }
    NamedUnit inner = named;
    readSuffix(named.stem, inner);
    if (inner.unit || inner.tag.size() == 1) {
        named = inner;
        named.isInside = true;
    }
}

/// Whether a whole name is a unit, as "°F" and "kWh" are. "mm" may be minutes, and "Kelvin" a station.
bool isOnlyAUnit(std::string_view name, Unit unit)
{
    const auto has = [name](auto test) {
        return std::ranges::any_of(name, [&](unsigned char c) { return test(c) != 0; });
    };
    if (unit.quantity() == Quantity::Temperature) {
        return name.size() > 2 && !sameName(name, "kelvin") && !sameName(name, "cel");
    }
    return name == unit.symbol() &&
           (name.find('/') != std::string_view::npos ||
            (has([](int c) { return std::isupper(c); }) && has([](int c) { return std::islower(c); })));
}

/// Leaves out what follows a unit in its brackets: a remark as in "°C, 2 m", or a datum as in "m AOD".
std::string_view withoutQualifier(std::string_view tag)
{
    const std::size_t space = tag.rfind(' ');
    const auto isCapital = [](unsigned char c) { return std::isupper(c) != 0 || std::isdigit(c) != 0; };
    const bool hasDatum = space != std::string_view::npos && tag.size() - space > 3 &&
                          std::ranges::all_of(tag.substr(space + 1), isCapital);
    const std::string_view unit =
        trimmed(tag.substr(0, std::min(tag.find_first_of(",;"), hasDatum ? space : tag.size())));
    return unit.size() < tag.size() && !Unit::spelled(tag) && Unit::spelled(unit) ? unit : tag;
}

/// Whether a letter may be a unit under a name that does not suggest its quantity. "Temp (W)" is no power.
bool mayFit(Quantity quantity, const UnitHints& hints)
{
    using enum Quantity;
    if (quantity == Temperature) { // Nearly anything has one, so "Power supply (C)" may be a temperature.
        return !hints.suggest(None);
    }
    // Words such as "battery", "load" and "consumption" go with all of these.
    constexpr auto metered = std::to_array({Power, Energy, Voltage, Current, Volume, Mass});
    const auto isSuggested = [&](Quantity each) { return hints.suggest(each); };
    return !hints.any() || (std::ranges::count(metered, quantity) > 0 && std::ranges::any_of(metered, isSuggested) &&
                            !isSuggested(None) && !isSuggested(Temperature));
}

void readBrackets(std::string_view name, NamedUnit& named)
{
    const auto at = static_cast<std::size_t>(named.tag.data() - name.data());
    named.stem = stemBefore(name, at);
    const UnitHints hints(named.stem);
    // "Smith (A, north)" and "Pump (W 400)" have no unit.
    if (const std::string_view bare = withoutQualifier(named.tag);
        !hasOtherMeanings(bare) || hints.suggest(Unit::spelled(bare).quantity())) {
        named.tag = bare;
    }
    named.unit = hints.unitOf(named.tag);
    const bool square = name.substr(named.stem.size(), at - named.stem.size()).find('[') != std::string_view::npos;
    if (!named.unit || !hasOtherMeanings(named.tag) || hints.suggest(named.unit.quantity()) ||
        (square && !hints.suggest(Quantity::None))) {
        return;
    }
    named.unit.doubtful = true;
    const bool mayBePeriod = named.unit.quantity() == Quantity::Interval && named.tag.size() > 2; // Or a minimum.
    named.unit = mayFit(named.unit.quantity(), hints) && !mayBePeriod ? named.unit : Unit();
}

/// Whether the tag is like those that tell columns apart, and is not known to be a unit.
bool mayBeLabel(const NamedUnit& named)
{
    const bool letter = named.tag.size() == 1 && hasOtherMeanings(named.tag);
    return (!named.unit || named.unit.doubtful) && (letter || sameName(named.tag, "out") || sameName(named.tag, "max"));
}

/// Beside "Oslo (mm)", "Clearwater (in)" is a length, whatever its name suggests.
void followSureUnits(std::vector<NamedUnit>& columns)
{
    Quantities sure;
    for (const NamedUnit& named : columns) {
        if (named.unit && !hasOtherMeanings(named.tag)) {
            sure.set(placeOf(named.unit.quantity()));
        }
    }
    for (NamedUnit& named : columns) {
        Unit unit = named.isBracketed && !named.unit ? Unit::spelled(named.tag) : Unit();
        if (unit && sure[placeOf(unit.quantity())] && !named.hints.suggest(Quantity::None)) {
            unit.doubtful = true;
            named.unit = unit;
        }
    }
}

} // namespace

NamedUnit::NamedUnit(std::string_view name) : stem(name), tag(unitInName(name)), isBracketed(!tag.empty())
{
    if (isBracketed) {
        readBrackets(name, *this);
    }
    // In "Temp (North) (°C)", the first brackets are not the unit.
    if (const std::size_t last = name.find_last_of("(["); !unit && last != name.find_first_of("([")) {
        if (const std::string_view lastTag = unitInName(name.substr(last)); Unit::spelled(lastTag)) {
            tag = lastTag;
            readBrackets(name, *this);
        }
    }
    if (!isBracketed && !unit) {
        readSuffix(name, *this);
    }
    if (!isBracketed && !unit) {
        readBeforeStatistic(*this);
    }
    if (const Unit whole = unit ? Unit() : Unit::spelled(name); whole && isOnlyAUnit(name, whole)) {
        stem = {};
        tag = name;
        unit = whole;
        unit.doubtful = true;
    }
    hints = UnitHints(unit ? stem : name);
}

std::string_view nameWithoutUnit(std::string_view name)
{
    const NamedUnit named(name);
    return named.unit && !named.stem.empty() && !named.isInside ? named.stem : name;
}

std::vector<NamedUnit> unitsInNames(std::span<const std::string> columns, std::span<const std::size_t> chosen)
{
    std::vector<NamedUnit> found;
    found.reserve(chosen.size());
    for (const std::size_t column : chosen) {
        found.emplace_back(columns[column]);
    }
    followSureUnits(found);
    Quantities ofChosen;
    for (const NamedUnit& named : found) {
        if (mayBeLabel(named)) {
            ofChosen.set(placeOf(named.unit.quantity()));
        }
    }
    const auto isUnsure = [](const NamedUnit& named) { return named.unit && hasOtherMeanings(named.tag); };
    if (std::ranges::none_of(found, isUnsure)) {
        return found;
    }
    std::unordered_map<std::string_view, Quantities> ofStem;
    for (const std::string& column : columns) {
        if (const NamedUnit named(column); mayBeLabel(named)) {
            ofStem[named.stem].set(placeOf(named.unit.quantity()));
        }
    }
    for (NamedUnit& named : found) {
        Quantities others = ofStem[named.stem] | (named.unit.doubtful ? ofChosen : Quantities());
        if (isUnsure(named) && others.reset(placeOf(named.unit.quantity())).any()) {
            named.unit = {};
        }
    }
    return found;
}

Unit statedUnit(std::string_view name, std::string_view unit)
{
    const NamedUnit named(name);
    const Unit stated = named.hints.unitOf(withoutBrackets(unit));
    const bool repeatsTag = !unitInName(name).empty() && Unit::spelled(named.tag).number == stated.number;
    return repeatsTag ? named.unit : stated;
}

} // namespace tidemark
