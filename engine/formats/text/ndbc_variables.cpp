#include "engine/formats/text/ndbc_variables.h"

#include "engine/core/text.h"
#include "engine/formats/text/ndbc_columns.h"
#include "engine/formats/units/unit_hints.h"
#include "engine/formats/variables.h"

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

bool hasNamedBands(const NdbcHeader& header)
{
    return !header.measurements.empty() && parseNumber(header.columns.back());
}

/// Of a file of currents, which has these for each bin.
bool isQuantityOfBins(const NdbcHeader& header, std::string_view name)
{
    return header.kind == NdbcHeader::Kind::Currents &&
           std::ranges::any_of(std::array{"DEP", "DIR", "SPD"}, [&](const char* each) { return sameName(each, name); });
}

/// A spectrum is one variable, and so are the speeds of all bins.
ColumnNames allVariablesOf(const NdbcHeader& header, const ColumnNames& taken)
{
    constexpr auto notReadings = std::to_array<std::string_view>({"LAT", "LON", "SwD", "WWD", "STEEPNESS", "GTIME"});
    ColumnNames names;
    for (const std::string& column : header.measurements) {
        std::string name = column;
        if (hasNamedBands(header) && parseNumber(column)) {
            name = "spectrum";
        } else if (header.kind == NdbcHeader::Kind::Pairs && column.starts_with(header.bandName + '_')) {
            name = header.bandName;
        } else if (isQuantityOfBins(header, column.substr(0, 3))) {
            name.resize(3);
        }
        if (std::ranges::count(notReadings, name) + std::ranges::count(taken, name) + std::ranges::count(names, name) ==
            0) {
            names.push_back(name);
        }
    }
    return names;
}

} // namespace

NdbcVariable::NdbcVariable(const NdbcHeader& header, const ColumnNames& wanted, std::string variable)
    : name(std::move(variable))
{
    const std::string& band = header.bandName;
    const auto asked = [&](const std::string& one) { return std::ranges::equal(wanted, std::array{one}, sameName); };
    const bool paired = header.kind == NdbcHeader::Kind::Pairs;
    const bool spectrum = (paired || hasNamedBands(header)) && (wanted.empty() || asked("spectrum") || asked(band) ||
                                                                asked(band + '*') || asked(band + "_*"));
    allPairs = spectrum && paired;
    if (allPairs) {
        valueNames = {band};
        unit = band == "spec" ? "m²/Hz" : "";
        return;
    }
    if (wanted.empty() && !spectrum && std::ranges::count(header.columns, "WTMP") == 0) {
        throw SeveralVariables(
            "it has no WTMP, so choose the column to read with --value, or several with --variables; " +
                listColumns(header.measurements),
            header.measurements);
    }
    for (const std::string& each : spectrum ? ColumnNames{"*"} : (wanted.empty() ? ColumnNames{"WTMP"} : wanted)) {
        // A number counts all columns. A name is looked up among the measurements only, because the time's columns
        // MM and mm differ only in case.
        const ColumnNames& searched = choosesByNumber({{each}, {}, {}}) ? header.columns : header.measurements;
        const std::vector<std::size_t> found = findColumns(searched, {NdbcColumn(each).name});
        valueNames.push_back(spectrum ? "spectrum" : (found.size() == 1 ? searched[found.front()] : each));
        for (const std::size_t column : found) {
            addValue(header, findColumn(header.columns, searched[column]));
        }
    }
}

void NdbcVariable::addValue(const NdbcHeader& header, std::size_t column)
{
    const NdbcColumn known(header.columns[column]);
    const bool isStated = known.unit.empty() && !header.units.empty() && header.units[column] != "-";
    const std::string_view own = isStated ? header.units[column] : known.unit;
    units.push_back(UnitHints(known.name).unitOf(own));
    if (values.empty()) {
        unit = own;
    } else if (unit != own && !units.front()) {
        unit.clear();
    }
    const bool isBand = header.kind == NdbcHeader::Kind::Pairs && column >= header.firstBand;
    values.push_back({column, isBand ? NdbcHeader::bandCode : known.missingCode});
}

std::vector<NdbcVariable> chooseNdbcVariables(const NdbcHeader& header, const ColumnChoice& choice,
                                              const std::vector<std::size_t>& taken, ColumnNames& lacking)
{
    std::vector<NdbcVariable> variables;
    const auto add = [&](const std::string& name, const std::string& value) {
        if (std::ranges::count(variables, name, &NdbcVariable::name) == 0) {
            variables.emplace_back(header, ColumnNames{value}, name);
        }
    };
    for (const std::string& wanted :
         choice.takesAllVariables() ? allVariablesOf(header, namesOf(taken, header.columns)) : choice.variables) {
        try {
            if (!picksColumns(wanted)) {
                add(wanted, isQuantityOfBins(header, wanted) ? wanted + '*' : wanted);
                continue;
            }
            const ColumnNames& searched = isPattern(wanted) ? header.measurements : header.columns;
            for (const std::string& column : namesOf(findColumns(searched, {wanted}), searched)) {
                add(column, column);
            }
        } catch (const ColumnError&) {
            lacking.push_back(wanted);
        }
    }
    return variables;
}

} // namespace tidemark
