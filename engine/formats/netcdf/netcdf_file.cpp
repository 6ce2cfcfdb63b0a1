#include "engine/formats/netcdf/netcdf_file.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"

#include <H5Epublic.h>
#include <fmt/format.h>
#include <netcdf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <mutex>
#include <numeric>

namespace tidemark {
namespace {

using Kind = NetcdfFile::Variable::Kind;
using Name = std::array<char, NC_MAX_NAME + 1>;

/// libnetcdf is not thread-safe. It also silences HDF5's harmless errors only on the thread that used it first, so they
/// are silenced here for every thread.
std::unique_lock<std::mutex> lockLibrary()
{
    static std::mutex mutex;
    std::unique_lock lock(mutex);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    return lock;
}

void check(int status)
{
    if (status != NC_NOERR) {
        throw InputError(
            fmt::format("the netCDF file is damaged, cut short or of another kind ({})", nc_strerror(status)));
    }
}

bool isNumeric(nc_type type)
{
    return type != NC_CHAR && type >= NC_BYTE && type <= NC_UINT64;
}

std::size_t bytesOf(int file, nc_type type)
{
    std::size_t bytes = 0;
    check(nc_inq_type(file, type, nullptr, &bytes));
    return bytes;
}

std::optional<double> defaultFillOf(nc_type type)
{
    const std::map<nc_type, double> fills = {{NC_SHORT, NC_FILL_SHORT},
                                             {NC_INT, NC_FILL_INT},
                                             {NC_FLOAT, NC_FILL_FLOAT},
                                             {NC_DOUBLE, NC_FILL_DOUBLE},
                                             {NC_USHORT, NC_FILL_USHORT},
                                             {NC_UINT, NC_FILL_UINT},
                                             {NC_INT64, static_cast<double>(NC_FILL_INT64)},
                                             {NC_UINT64, static_cast<double>(NC_FILL_UINT64)}};
    return fills.contains(type) ? std::optional(fills.at(type)) : std::nullopt;
}

std::vector<std::string> takeStrings(std::vector<char*>& pointers)
{
    std::vector<std::string> strings(pointers.size());
    std::ranges::transform(pointers, strings.begin(), [](const char* text) { return text != nullptr ? text : ""; });
    nc_free_string(pointers.size(), pointers.data());
    return strings;
}

/// Calls visit(name, type, length).
template <class Visit>
void forAttributes(int file, int variable, Visit visit)
{
    int count = 0;
    check(nc_inq_varnatts(file, variable, &count));
    for (int i = 0; i < count; ++i) {
        Name name{};
        nc_type type = 0;
        std::size_t length = 0;
        check(nc_inq_attname(file, variable, i, name.data()));
        check(nc_inq_att(file, variable, name.data(), &type, &length));
        visit(name.data(), type, length);
    }
}

NetcdfFile::Attributes readAttributes(int file, int variable)
{
    NetcdfFile::Attributes attributes;
    forAttributes(file, variable, [&](const char* name, nc_type type, std::size_t length) {
        NetcdfFile::Attribute& attribute = attributes[name];
        if (type == NC_CHAR && length > 0) {
            attribute.text.resize(length);
            check(nc_get_att_text(file, variable, name, attribute.text.data()));
            attribute.text.resize(std::strlen(attribute.text.c_str()));
        } else if (type == NC_STRING && length > 0) {
            std::vector<char*> pointers(length);
            check(nc_get_att_string(file, variable, name, pointers.data()));
            attribute.text = takeStrings(pointers).front();
        } else if (isNumeric(type) && length > 0) {
            attribute.numbers.resize(length);
            attribute.floating = type == NC_FLOAT || type == NC_DOUBLE;
            check(nc_get_att_double(file, variable, name, attribute.numbers.data()));
        }
    });
    return attributes;
}

/// The smallest size that a classic file with this header can have, by the format's grammar. The library reads zeros
/// past the end of a truncated file, without an error.
long double leastBytes(int file, int format, const std::map<int, NetcdfFile::Dimension>& dimensions,
                       const std::vector<NetcdfFile::Variable>& variables)
{
    const std::size_t word = format == NC_FORMAT_CDF5 ? 8 : 4;
    const auto padded = [](std::size_t bytes) { return (bytes + 3) / 4 * 4; };
    std::size_t header = 4 + word + 2 * (4 + word);
    const auto addAttributes = [&](int variable) {
        header += 4 + word;
        forAttributes(file, variable, [&](const char* name, nc_type type, std::size_t length) {
            header += word + padded(std::strlen(name)) + 4 + word + padded(length * bytesOf(file, type));
        });
    };
    addAttributes(NC_GLOBAL);
    for (const auto& [id, dimension] : dimensions) {
        header += 2 * word + padded(dimension.name.size());
    }
    int unlimited = -1;
    check(nc_inq_unlimdim(file, &unlimited));
    const auto inRecords = [&](const NetcdfFile::Variable& each) {
        return !each.dimensions.empty() && each.dimensions[0] == unlimited;
    };
    const bool packed = std::ranges::count_if(variables, inRecords) == 1;
    long double data = 0;
    for (const NetcdfFile::Variable& variable : variables) {
        header += word * (3 + variable.dimensions.size()) + padded(variable.name.size()) + 4 +
                  (format == NC_FORMAT_CLASSIC ? 4 : 8);
        addAttributes(variable.id);
        nc_type type = 0;
        check(nc_inq_vartype(file, variable.id, &type));
        std::size_t bytes = bytesOf(file, type);
        for (const int dimension : variable.dimensions) {
            bytes *= dimension == unlimited ? 1 : dimensions.at(dimension).length;
        }
        data += static_cast<long double>(packed && inRecords(variable) ? bytes : padded(bytes)) *
                (inRecords(variable) ? dimensions.at(unlimited).length : 1);
    }
    constexpr int lastPadding = 3;
    return header + data - lastPadding;
}

} // namespace

std::string NetcdfFile::Attributes::text(std::string_view name) const
{
    const auto found = find(name);
    return found == end() ? std::string() : found->second.text;
}

std::span<const double> NetcdfFile::Attributes::numbers(std::string_view name) const
{
    const auto found = find(name);
    return found == end() ? std::span<const double>() : found->second.numbers;
}

NetcdfFile::NetcdfFile(const std::string& path)
{
    const std::unique_lock lock = lockLibrary();
    // The library fetches a path that looks like a URL; a canonical one does not.
    check(nc_open(std::filesystem::weakly_canonical(std::filesystem::absolute(path)).c_str(), NC_NOWRITE, &m_id));
    try {
        describe();
        int format = 0;
        check(nc_inq_format(m_id, &format));
        const bool classic = format != NC_FORMAT_NETCDF4 && format != NC_FORMAT_NETCDF4_CLASSIC;
        if (classic && std::filesystem::file_size(path) < leastBytes(m_id, format, m_dimensions, m_variables)) {
            throw InputError("the netCDF file is cut short: its header describes more than it holds");
        }
        numberDimensions();
    } catch (...) {
        nc_close(m_id);
        throw;
    }
}

NetcdfFile::~NetcdfFile()
{
    const std::unique_lock lock = lockLibrary();
    nc_close(m_id);
}

void NetcdfFile::describe()
{
    int count = 0;
    check(nc_inq_dimids(m_id, &count, nullptr, 0));
    std::vector<int> ids(count);
    check(nc_inq_dimids(m_id, &count, ids.data(), 0));
    Name name{};
    for (const int id : ids) {
        check(nc_inq_dim(m_id, id, name.data(), &m_dimensions[id].length));
        m_dimensions[id].name = name.data();
    }
    check(nc_inq_nvars(m_id, &count));
    for (int id = 0; id < count; ++id) {
        Variable& variable = m_variables.emplace_back();
        nc_type type = 0;
        int rank = 0;
        check(nc_inq_var(m_id, id, name.data(), &type, &rank, nullptr, nullptr));
        variable.id = id;
        variable.name = name.data();
        variable.kind = isNumeric(type)
                            ? Kind::Numbers
                            : (type == NC_CHAR ? Kind::Characters : (type == NC_STRING ? Kind::Strings : Kind::Other));
        variable.bits =
            isNumeric(type) && type != NC_FLOAT && type != NC_DOUBLE ? static_cast<int>(8 * bytesOf(m_id, type)) : 0;
        variable.defaultFill = defaultFillOf(type);
        variable.dimensions.resize(rank);
        check(nc_inq_vardimid(m_id, id, variable.dimensions.data()));
        variable.attributes = readAttributes(m_id, id);
    }
    m_attributes = readAttributes(m_id, NC_GLOBAL);
}

void NetcdfFile::numberDimensions()
{
    for (const auto& [id, dimension] : m_dimensions) {
        const std::string& name = dimension.name;
        const auto hasItsName = [&](const Variable& variable) { return sameName(variable.name, name); };
        if (dimension.length > 1 && std::ranges::none_of(m_variables, hasItsName)) {
            m_variables.push_back({-1, name, Kind::Numbers, 64, std::nullopt, {id}, {}});
        }
    }
}

void NetcdfFile::prepare(const Variable& variable, int dimension) const
{
    const std::unique_lock lock = lockLibrary();
    int storage = NC_CONTIGUOUS;
    std::vector<std::size_t> sides(variable.dimensions.size());
    if (variable.id < 0 || nc_inq_var_chunking(m_id, variable.id, &storage, sides.data()) != NC_NOERR ||
        storage != NC_CHUNKED) {
        return;
    }
    double chunks = 1;
    double chunkBytes = sizeof(double);
    for (std::size_t i = 0; i < sides.size(); ++i) {
        const int id = variable.dimensions[i];
        chunks *= static_cast<double>(id == dimension ? 1 : this->dimension(id).length / sides[i] + 1);
        chunkBytes *= static_cast<double>(sides[i]);
    }
    constexpr double mostBytes = 1 << 30;
    constexpr double mostPlaces = 1 << 20;
    check(nc_set_var_chunk_cache(m_id, variable.id, static_cast<std::size_t>(std::min(chunks * chunkBytes, mostBytes)),
                                 static_cast<std::size_t>(std::min(100 * chunks, mostPlaces)) | 1U, 1));
}

NetcdfFile::Extent NetcdfFile::extentOf(const Variable& variable, const Slab& slab) const
{
    constexpr std::size_t mostElements = std::size_t{1} << 25;
    Extent extent;
    for (const int id : variable.dimensions) {
        extent.start.push_back(id == slab.dimension ? slab.first : 0);
        extent.count.push_back(id == slab.dimension ? slab.count : dimension(id).length);
        if (__builtin_mul_overflow(extent.elements, extent.count.back(), &extent.elements) ||
            extent.elements > mostElements) {
            throw InputError(
                fmt::format("{} has more than the limit of {} values in one piece", variable.name, mostElements));
        }
    }
    return extent;
}

std::vector<long double> NetcdfFile::readNumbers(const Variable& variable, const Slab& slab) const
{
    const Extent extent = extentOf(variable, slab);
    if (variable.id < 0) {
        std::vector<long double> indexes(extent.elements);
        std::iota(indexes.begin(), indexes.end(), extent.start.front());
        return indexes;
    }
    const std::unique_lock lock = lockLibrary();
    if (variable.bits == 64 && variable.defaultFill > 0) {
        std::vector<unsigned long long> whole(extent.elements);
        check(nc_get_vara_ulonglong(m_id, variable.id, extent.start.data(), extent.count.data(), whole.data()));
        return {whole.begin(), whole.end()};
    }
    if (variable.bits == 64) {
        std::vector<long long> whole(extent.elements);
        check(nc_get_vara_longlong(m_id, variable.id, extent.start.data(), extent.count.data(), whole.data()));
        return {whole.begin(), whole.end()};
    }
    std::vector<double> numbers(extent.elements);
    check(nc_get_vara_double(m_id, variable.id, extent.start.data(), extent.count.data(), numbers.data()));
    return {numbers.begin(), numbers.end()};
}

std::string NetcdfFile::readCharacters(const Variable& variable, const Slab& slab) const
{
    const Extent extent = extentOf(variable, slab);
    std::string characters(extent.elements, '\0');
    const std::unique_lock lock = lockLibrary();
    check(nc_get_vara_text(m_id, variable.id, extent.start.data(), extent.count.data(), characters.data()));
    return characters;
}

std::vector<std::string> NetcdfFile::readStrings(const Variable& variable, const Slab& slab) const
{
    const Extent extent = extentOf(variable, slab);
    std::vector<char*> pointers(extent.elements);
    const std::unique_lock lock = lockLibrary();
    check(nc_get_vara_string(m_id, variable.id, extent.start.data(), extent.count.data(), pointers.data()));
    return takeStrings(pointers);
}

} // namespace tidemark
