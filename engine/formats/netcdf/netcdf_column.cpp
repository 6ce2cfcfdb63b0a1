#include "engine/formats/netcdf/netcdf_column.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

using Variable = NetcdfFile::Variable;
using Indexes = std::vector<std::size_t>;

constexpr std::size_t nowhere = SIZE_MAX;

/// CF's ragged arrays tie each sample to its profile or station: by a count for each profile or station, or by an index
/// for each sample. Returns the dimension that `tie` ties `samples` to, and each sample's index in it.
std::optional<std::pair<int, Indexes>> raggedIndexOf(const NetcdfFile& file, const Variable& tie, int samples)
{
    if (tie.dimensions.size() != 1 || tie.kind != Variable::Kind::Numbers) {
        return std::nullopt;
    }
    const std::size_t length = file.dimension(samples).length;
    Indexes indexes;
    if (tie.attributes.text("sample_dimension") == file.dimension(samples).name) {
        const std::vector<long double> counts = file.readNumbers(tie, {});
        for (std::size_t i = 0; i < counts.size(); ++i) {
            if (counts[i] > length - indexes.size()) {
                throw InputError(tie.name + " counts more samples than there are");
            }
            indexes.insert(indexes.end(), counts[i] > 0 ? static_cast<std::size_t>(counts[i]) : 0, i);
        }
        return std::pair(tie.dimensions[0], indexes);
    }
    const std::string instances = tie.dimensions[0] == samples ? tie.attributes.text("instance_dimension") : "";
    for (const Variable& other : file.variables()) {
        if (!other.dimensions.empty() && file.dimension(other.dimensions[0]).name == instances) {
            for (const long double index : file.readNumbers(tie, {})) {
                indexes.push_back(index >= 0 && index < file.dimension(other.dimensions[0]).length
                                      ? static_cast<std::size_t>(index)
                                      : nowhere);
            }
            return std::pair(other.dimensions[0], indexes);
        }
    }
    return std::nullopt;
}

/// Follows at most `hops` ties, such as from a sample to its profile, and on to the profile's station.
std::optional<Indexes> followRaggedIndexes(const NetcdfFile& file, int from, int to, int hops)
{
    for (const Variable& variable : file.variables()) {
        std::optional<std::pair<int, Indexes>> tie = raggedIndexOf(file, variable, from);
        if (tie && tie->first == to) {
            return std::move(tie->second);
        }
        if (const std::optional<Indexes> next =
                tie && hops > 1 ? followRaggedIndexes(file, tie->first, to, hops - 1) : std::nullopt) {
            for (std::size_t& index : tie->second) {
                index = index < next->size() ? (*next)[index] : nowhere;
            }
            return std::move(tie->second);
        }
    }
    return std::nullopt;
}

} // namespace

NetcdfColumn::NetcdfColumn(const NetcdfFile& file, const Variable& variable)
    : m_file(&file), m_variable(&variable),
      m_unsigned(variable.bits > 0 && sameName(variable.attributes.text("_Unsigned"), "true"))
{
    const NetcdfFile::Attributes& attributes = variable.attributes;
    const auto first = [&](const char* name, double usual) {
        return attributes.numbers(name).empty() ? usual : attributes.numbers(name)[0];
    };
    m_missing.push_back(first("_FillValue", variable.defaultFill.value_or(NAN)));
    // missing_value is often a double or text, even where the variable is a float.
    std::vector<double> codes(attributes.numbers("missing_value").begin(), attributes.numbers("missing_value").end());
    codes.push_back(parseNumber(attributes.text("missing_value")).value_or(NAN));
    for (const double code : codes) {
        m_missing.insert(m_missing.end(), {code, variable.bits == 0 ? static_cast<float>(code) : code});
    }
    m_scale = first("scale_factor", 1);
    m_offset = first("add_offset", 0);
    findRange();
}

void NetcdfColumn::findRange()
{
    const NetcdfFile::Attributes& attributes = m_variable->attributes;
    const bool paired = attributes.numbers("valid_range").size() == 2;
    for (const bool upper : {false, true}) {
        const char* const name = paired ? "valid_range" : (upper ? "valid_max" : "valid_min");
        if (attributes.numbers(name).empty()) {
            continue;
        }
        const double bound = attributes.numbers(name)[paired && upper ? 1 : 0];
        if (m_variable->bits == 0) { // The bound of a float variable is often a double.
            const double rounded = static_cast<float>(bound);
            (upper ? m_most : m_least) = upper ? std::max(bound, rounded) : std::min(bound, rounded);
        } else if (attributes.find(name)->second.floating && (m_scale != 1 || m_offset != 0)) {
            // Against the conventions, this bound is in the unpacked units.
            (upper == (m_scale > 0) ? m_most : m_least) = std::round((bound - m_offset) / m_scale);
        } else {
            (upper ? m_most : m_least) = asUnsigned(bound);
        }
    }
}

std::optional<NetcdfColumn> NetcdfColumn::over(const NetcdfFile& file, const Variable& variable, const Variable& grid)
{
    NetcdfColumn column(file, variable);
    std::span<const int> dimensions = variable.dimensions;
    if (variable.kind == Variable::Kind::Characters && !dimensions.empty() &&
        std::ranges::count(grid.dimensions, dimensions.back()) == 0) {
        column.m_width = file.dimension(dimensions.back()).length;
        dimensions = dimensions.first(dimensions.size() - 1);
    }
    for (const int dimension : dimensions) {
        DimensionLink link{
            dimension,
            static_cast<std::size_t>(std::ranges::find(grid.dimensions, dimension) - grid.dimensions.begin()),
            {}};
        if (link.axis == grid.dimensions.size()) {
            link.axis = 0;
            link.indexes = followRaggedIndexes(file, grid.dimensions.front(), dimension, 2);
            if (!link.indexes && file.dimension(dimension).length != 1) {
                return std::nullopt;
            }
            if (!link.indexes) {
                continue;
            }
        }
        column.m_dimensions.push_back(std::move(link));
    }
    return variable.kind == Variable::Kind::Other ? std::nullopt : std::optional(std::move(column));
}

bool NetcdfColumn::runsAlong(std::size_t axis) const
{
    return std::ranges::count(m_dimensions, axis, &DimensionLink::axis) > 0;
}

void NetcdfColumn::load(const NetcdfFile::Slab& slab)
{
    if (m_slab && std::ranges::count(m_variable->dimensions, slab.dimension) == 0) {
        return;
    }
    if (!m_slab) {
        m_file->prepare(*m_variable, slab.dimension);
    }
    m_slab = slab;
    if (m_variable->kind == Variable::Kind::Numbers) {
        m_numbers = m_file->readNumbers(*m_variable, slab);
    } else if (m_variable->kind == Variable::Kind::Characters) {
        m_characters = m_file->readCharacters(*m_variable, slab);
    } else {
        m_strings = m_file->readStrings(*m_variable, slab);
    }
}

std::optional<std::size_t> NetcdfColumn::offsetOf(Place place) const
{
    std::size_t offset = 0;
    for (const DimensionLink& link : m_dimensions) {
        std::size_t index = place[link.axis];
        if (link.indexes) {
            index = index < link.indexes->size() ? (*link.indexes)[index] : nowhere;
        }
        if (index == nowhere) {
            return std::nullopt;
        }
        offset = link.dimension == m_slab->dimension ? offset * m_slab->count + index - m_slab->first
                                                     : offset * m_file->dimension(link.dimension).length + index;
    }
    return offset;
}

long double NetcdfColumn::asUnsigned(long double stored) const
{
    return m_unsigned && stored < 0 ? stored + std::ldexp(1.0L, m_variable->bits) : stored;
}

long double NetcdfColumn::packed(Place place) const
{
    const std::optional<std::size_t> offset = offsetOf(place);
    const long double stored = offset ? m_numbers[*offset] : NAN;
    const long double value = asUnsigned(stored);
    const auto matches = [&](double code) { return code == static_cast<double>(stored) || code == value; };
    return std::ranges::any_of(m_missing, matches) ? NAN : value;
}

long double NetcdfColumn::number(Place place) const
{
    const long double value = packed(place);
    return value >= m_least && value <= m_most ? value * m_scale + m_offset : NAN;
}

bool NetcdfColumn::isOutOfRange(Place place) const
{
    const long double value = packed(place);
    return value < m_least || value > m_most;
}

std::string NetcdfColumn::text(Place place) const
{
    if (m_variable->kind == Variable::Kind::Numbers) {
        const long double exact = number(place);
        const auto value = static_cast<double>(exact);
        if (m_variable->bits == 64 && exact == std::trunc(exact)) {
            return fmt::format("{:.0f}", exact);
        }
        const bool single = m_variable->bits == 0 && value == static_cast<float>(value) && std::abs(value) < 1e6;
        return std::isnan(value) ? ""
                                 : (single ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value));
    }
    const std::optional<std::size_t> offset = offsetOf(place);
    if (!offset) {
        return {};
    }
    const std::string_view whole = m_variable->kind == Variable::Kind::Strings
                                       ? m_strings[*offset]
                                       : std::string_view(m_characters).substr(*offset * m_width, m_width);
    return std::string(trimmed(whole.substr(0, whole.find('\0'))));
}

} // namespace tidemark
