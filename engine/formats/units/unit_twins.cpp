#include "engine/formats/units/unit_twins.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/numbers/written_number.h"
#include "engine/formats/units/named_unit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

/// The name with its quantity in the place of its unit. Empty if it has no unit, or nothing else.
std::string twinKeyOf(std::string_view name, const NamedUnit& named)
{
    if (!named.unit || named.stem.empty()) {
        return {};
    }
    const auto tagEnd = static_cast<std::size_t>(named.tag.end() - name.begin());
    return fmt::format("{}\n{}\n{}", named.stem, placeOf(named.unit.quantity()),
                       trimmed(name.substr(std::min(name.find_first_not_of(" )]", tagEnd), name.size()))));
}

std::string noteOfTwins(std::string_view name, std::string_view first)
{
    return fmt::format("{} is read as the station {}", inQuotes(name), inQuotes(first));
}

bool hasDigits(std::string_view cell)
{
    return cell.find_first_of("0123456789") != std::string_view::npos;
}

/// How far the number may be from what was rounded to it.
double roundingOf(std::string_view number)
{
    const std::size_t mark = number.find_first_of(".,");
    return 0.5 * std::pow(0.1, mark == std::string_view::npos ? 0 : static_cast<double>(number.size() - mark - 1));
}

} // namespace

void TwinNames::startTable()
{
    constexpr std::size_t mostNames = 1 << 20; // A live sender may bring new headers without end.
    if (m_firstNames.size() + m_told.size() > mostNames) {
        *this = {};
    }
    m_ofTable.clear();
    m_taken.clear();
}

const std::string& TwinNames::stationOf(std::string_view name, std::vector<std::string>& notes)
{
    const auto [found, isNew] = m_ofTable.try_emplace(m_name.assign(name), name);
    std::string& station = found->second;
    if (const std::string key = isNew ? twinKeyOf(name, NamedUnit(name)) : std::string(); !key.empty()) {
        const std::string& first = m_firstNames.try_emplace(key, name).first->second;
        if (m_taken.insert(key).second) {
            station = first;
        } else if (station == first) {
            station += " (2)";
        }
        if (station != name && m_told.insert(m_name).second) {
            notes.push_back(noteOfTwins(name, station));
        }
    }
    return station;
}

TwinColumns::Twin::Match TwinColumns::Twin::compare(std::string_view firstCell, std::string_view ownCell) const
{
    if (!hasDigits(firstCell) || !hasDigits(ownCell)) {
        return Match::OneIsMissing;
    }
    const std::optional<double> first = parseWithEitherMark(firstCell);
    const std::optional<double> own = parseWithEitherMark(ownCell);
    if (!first || !own) {
        return Match::Different;
    }
    constexpr double errorOfFactor = 0.001; // As when a metre is taken for 3.28 feet.
    const double converted = toFirst(*own);
    const double room =
        roundingOf(firstCell) + toFirst(*own + roundingOf(ownCell)) - converted + errorOfFactor * std::abs(*first);
    const bool oneCode = *first == *own && (*first <= -99 || *first >= 999);
    return std::abs(converted - *first) <= room || oneCode ? Match::Same : Match::Different;
}

bool TwinColumns::Twin::isBorneOut(std::span<const ColumnNames> rows, bool byName) const
{
    bool agreed = false;
    for (const ColumnNames& row : rows) {
        if (std::max(firstColumn, ownColumn) < row.size()) {
            const Match match = compare(row[firstColumn], row[ownColumn]);
            if (match == Match::Different) {
                return false;
            }
            agreed = agreed || match == Match::Same;
        }
    }
    return agreed || byName;
}

void TwinColumns::join(ColumnNames& stations, std::span<const std::size_t> values,
                       std::span<const ColumnNames> firstRows, std::vector<std::string>& notes)
{
    m_twins.clear();
    m_names.startTable();
    const ColumnNames names = stations;
    std::unordered_map<std::string, std::size_t> firstOfKey;
    for (std::size_t i = 0; i < names.size(); ++i) {
        const NamedUnit own(names[i]);
        const std::string key = twinKeyOf(names[i], own);
        if (key.empty()) {
            continue;
        }
        const std::size_t first = firstOfKey.try_emplace(key, i).first->second;
        const Unit unit = NamedUnit(names[first]).unit;
        if (unit.number != own.unit.number && !m_apart.contains(key)) {
            const Twin twin{values[first], values[i], UnitConversion(own.unit, unit)};
            if (twin.isBorneOut(firstRows, !unit.doubtful && !own.unit.doubtful)) {
                m_twins.emplace(i, twin);
                stations[i] = stations[first];
                if (!firstRows.empty()) {
                    notes.push_back(noteOfTwins(names[i], stations[i]) + ", where that column has no reading");
                }
                continue;
            }
            if (!firstRows.empty()) {
                m_apart.insert(key);
            }
        }
        stations[i] = m_names.stationOf(names[i], notes);
    }
}

bool TwinColumns::repeatsTwin(std::size_t value, std::span<const std::string_view> cells) const
{
    const auto found = m_twins.find(value);
    if (found == m_twins.end()) {
        return false;
    }
    const std::string_view first = cells[found->second.firstColumn];
    const std::string_view own = cells[found->second.ownColumn];
    if (found->second.compare(first, own) == Twin::Match::Different) {
        throw BadRow(
            fmt::format("{} in its second unit disagrees with {} in its first", inQuotes(own), inQuotes(first)));
    }
    return hasDigits(first) || !hasDigits(own);
}

} // namespace tidemark
