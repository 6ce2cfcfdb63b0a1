#include "engine/formats/netcdf/netcdf_column.h"

#include "engine/core/precision.h"
#include "engine/core/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tidemark {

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
    for (std::size_t position = 0; position < dimensions.size(); ++position) {
        const int dimension = dimensions[position];
        const auto axis = std::ranges::find(grid.dimensions, dimension) - grid.dimensions.begin();
        DimensionLink link{.axis = static_cast<std::size_t>(axis), .position = position};
        if (link.axis == grid.dimensions.size()) {
            link.axis = 0;
            link.tie = RaggedTie::between(file, grid.dimensions.front(), dimension);
            if (!link.tie && file.dimension(dimension).length != 1) {
                return std::nullopt;
            }
            if (!link.tie) {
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

/// The part of the variable that goes with a box of the grid.
Box NetcdfColumn::partFor(const Box& ofGrid) const
{
    Box part = m_file->wholeOf(*m_variable);
    for (const DimensionLink& link : m_dimensions) {
        if (!link.tie) {
            part.first[link.position] = ofGrid.first[link.axis];
            part.count[link.position] = ofGrid.count[link.axis];
        }
    }
    return part;
}

double NetcdfColumn::prepare(const Shape& block, double mostBytes) const
{
    const NetcdfFile::Chunks chunks = m_file->chunksOf(*m_variable);
    if (chunks.shape.empty()) {
        return 0;
    }
    const Shape part = partFor({Shape(block.size()), block}).count;
    const Shape whole = m_file->wholeOf(*m_variable).count;
    double touched = 1;
    for (std::size_t i = 0; i < part.size(); ++i) {
        const std::size_t side = chunks.shape[i];
        const bool aligned = part[i] % side == 0 || part[i] == whole[i];
        const std::size_t across = (part[i] + side - 1) / side + (aligned ? 0 : 1);
        touched *= static_cast<double>(across);
    }
    // A chunk that is being unpacked takes about twice its size more. One that is not packed can be read in place.
    const double unpacking = chunks.packed ? 2 * chunks.bytes : 0;
    const double each = chunks.bytes + 512; // With the library's records of it.
    const double kept =
        std::clamp(std::floor((mostBytes - unpacking) / each), chunks.packed ? 1.0 : 0.0, std::max(touched, 1.0));
    m_file->cacheChunks(*m_variable, kept);
    return kept * each + unpacking;
}

void NetcdfColumn::load(const Box& ofGrid)
{
    for (DimensionLink& link : m_dimensions) {
        if (link.tie) {
            link.firstSample = ofGrid.first[link.axis];
            link.instances = link.tie->instancesOf(link.firstSample, ofGrid.count[link.axis]);
        }
    }
    const Box part = partFor(ofGrid);
    if (std::exchange(m_loaded, part) == part) {
        return;
    }
    if (m_variable->kind == Variable::Kind::Numbers) {
        m_numbers = m_file->readNumbers(*m_variable, part);
    } else if (m_variable->kind == Variable::Kind::Characters) {
        m_characters = m_file->readCharacters(*m_variable, part);
    } else {
        m_strings = m_file->readStrings(*m_variable, part);
    }
}

std::optional<std::size_t> NetcdfColumn::offsetOf(Place place) const
{
    std::size_t offset = 0;
    for (const DimensionLink& link : m_dimensions) {
        const std::size_t index = link.tie ? link.instances[place[link.axis] - link.firstSample] : place[link.axis];
        if (index == RaggedTie::nowhere) {
            return std::nullopt;
        }
        offset = offset * m_loaded->count[link.position] + index - m_loaded->first[link.position];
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

double NetcdfColumn::reading(Place place) const
{
    const long double exact = number(place);
    const auto nearest = static_cast<float>(exact);
    if (m_scale == 1 && m_offset == 0) {
        return m_variable->isFloat32 ? widened(nearest) : static_cast<double>(exact);
    }
    const auto stored = static_cast<double>(packed(place));
    const float spacing = std::nextafter(std::abs(nearest), HUGE_VALF) - std::abs(nearest);
    const bool floatIsEnough =
        m_variable->bits > 0 ? spacing <= std::abs(m_scale) : m_variable->isFloat32 || fitsFloat(stored);
    if (floatIsEnough || !std::isfinite(exact)) {
        return widened(nearest);
    }
    // A scale of 0.001F means a thousandth.
    const auto meant = [](double number) {
        return static_cast<float>(number) == number ? roundedToFloat(number) : number;
    };
    return roundedToDouble(stored * meant(m_scale) + meant(m_offset));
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
                                       : std::string_view(m_characters.data() + *offset * m_width, m_width);
    return std::string(trimmed(whole.substr(0, whole.find('\0'))));
}

} // namespace tidemark
