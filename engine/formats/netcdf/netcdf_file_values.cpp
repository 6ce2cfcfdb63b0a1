// The functions of NetcdfFile that read values. netcdf_file.cpp opens and describes the file.

#include "engine/core/input_error.h"
#include "engine/formats/netcdf/libnetcdf.h"
#include "engine/formats/netcdf/netcdf_file.h"

#include <fmt/format.h>
#include <netcdf_filter.h>

#include <algorithm>
#include <numeric>

namespace tidemark {
namespace {

std::size_t valuesIn(const Box& box, const NetcdfFile::Variable& variable)
{
    constexpr double mostValues = 1 << 25;
    if (volumeOf(box.count) > mostValues) {
        throw InputError(
            fmt::format("{} has more than the limit of {} values in one piece", variable.name, mostValues));
    }
    return static_cast<std::size_t>(volumeOf(box.count));
}

/// Copies the values of a part to their places among those of the whole box.
template <class Value>
void placePart(const std::vector<Value>& values, const Box& part, std::vector<Value>& all, const Box& whole)
{
    Shape line(part.count.size(), 1);
    line.back() = part.count.back();
    BoxParts lines(part, line);
    for (const Value* from = values.data(); from != values.data() + values.size(); from += line.back()) {
        std::size_t offset = 0;
        for (std::size_t i = 0; i < line.size(); ++i) {
            offset = offset * whole.count[i] + lines.current().first[i] - whole.first[i];
        }
        std::copy_n(from, line.back(), &all[offset]);
        lines.advance();
    }
}

} // namespace

NetcdfFile::Chunks NetcdfFile::chunksOf(const Variable& variable) const
{
    const std::unique_lock lock = lockNetcdf();
    int storage = NC_CONTIGUOUS;
    Shape shape(variable.dimensions.size());
    if (variable.id < 0 ||
        nc_inq_var_chunking(m_groups[variable.group].id, variable.id, &storage, shape.data()) != NC_NOERR ||
        storage != NC_CHUNKED) {
        return {};
    }
    nc_type type = 0;
    checkNetcdf(nc_inq_vartype(m_groups[variable.group].id, variable.id, &type));
    constexpr std::size_t storedStringBytes = 16;
    const std::size_t valueBytes = type == NC_STRING ? storedStringBytes : bytesOfType(m_id, type);
    std::size_t filters = 0;
    const bool packed =
        nc_inq_var_filter_ids(m_groups[variable.group].id, variable.id, &filters, nullptr) != NC_NOERR || filters > 0;
    return {shape, volumeOf(shape) * static_cast<double>(valueBytes), packed};
}

void NetcdfFile::cacheChunks(const Variable& variable, double chunks) const
{
    const auto bytes = static_cast<std::size_t>(chunks * chunksOf(variable).bytes);
    constexpr double mostPlaces = 1 << 20;
    const std::unique_lock lock = lockNetcdf();
    checkNetcdf(nc_set_var_chunk_cache(m_groups[variable.group].id, variable.id, std::max<std::size_t>(bytes, 1),
                                       static_cast<std::size_t>(std::min(10 * chunks, mostPlaces)) | 1U, 1));
}

/// HDF5 takes several kilobytes for each chunk that one call touches, so a box of many chunks is read in parts.
template <class Value>
std::vector<Value> NetcdfFile::read(const Variable& variable, const Box& box, GetValues<Value>* get) const
{
    constexpr double chunksAtOnce = 256;
    std::vector<Value> all(valuesIn(box, variable));
    if (all.empty()) {
        return all;
    }
    const Shape chunk = chunksOf(variable).shape;
    const Shape shape = chunk.empty() ? box.count : grownFrom(chunk, box.count, chunksAtOnce);
    const std::unique_lock lock = lockNetcdf();
    if (shape == box.count) {
        checkNetcdf(get(m_groups[variable.group].id, variable.id, box.first.data(), box.count.data(), all.data()));
        return all;
    }
    BoxParts parts(box, shape);
    std::vector<Value> values;
    do {
        const Box& part = parts.current();
        values.resize(valuesIn(part, variable));
        checkNetcdf(get(m_groups[variable.group].id, variable.id, part.first.data(), part.count.data(), values.data()));
        placePart(values, part, all, box);
    } while (parts.advance());
    return all;
}

std::vector<long double> NetcdfFile::readNumbers(const Variable& variable, const Box& box) const
{
    const auto widened = [](const auto& numbers) { return std::vector<long double>(numbers.begin(), numbers.end()); };
    if (variable.id < 0) {
        std::vector<long double> indexes(valuesIn(box, variable));
        std::iota(indexes.begin(), indexes.end(), box.first.front());
        return indexes;
    }
    if (variable.bits == 64) {
        return variable.defaultFill > 0 ? widened(read(variable, box, nc_get_vara_ulonglong))
                                        : widened(read(variable, box, nc_get_vara_longlong));
    }
    return widened(read(variable, box, nc_get_vara_double));
}

std::vector<char> NetcdfFile::readCharacters(const Variable& variable, const Box& box) const
{
    return read(variable, box, nc_get_vara_text);
}

std::vector<std::string> NetcdfFile::readStrings(const Variable& variable, const Box& box) const
{
    std::vector<char*> pointers = read(variable, box, nc_get_vara_string);
    return takeStrings(pointers);
}

} // namespace tidemark
