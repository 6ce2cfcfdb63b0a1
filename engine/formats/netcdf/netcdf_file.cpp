#include "engine/formats/netcdf/netcdf_file.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/netcdf/libnetcdf.h"
#include "engine/formats/signatures.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>

namespace tidemark {
namespace {

using Kind = NetcdfFile::Variable::Kind;
using Name = std::array<char, NC_MAX_NAME + 1>;

/// The library opens any HDF5 file, and makes up dimensions for it. It takes the marks of PyTables for its own.
void refusePlainHdf5(int file)
{
    int isNetcdf = 1;
    nc_get_att_int(file, NC_GLOBAL, "_IsNetcdf4", &isNetcdf);
    if (isNetcdf == 0 || nc_inq_attid(file, NC_GLOBAL, "PYTABLES_FORMAT_VERSION", nullptr) == NC_NOERR) {
        throw NotData(plainHdf5.refusal());
    }
}

bool isNumeric(nc_type type)
{
    return type != NC_CHAR && type >= NC_BYTE && type <= NC_UINT64;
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

/// Calls visit(name, type, length).
template <class Visit>
void forAttributes(int file, int variable, Visit visit)
{
    int count = 0;
    checkNetcdf(nc_inq_varnatts(file, variable, &count));
    for (int i = 0; i < count; ++i) {
        Name name{};
        nc_type type = 0;
        std::size_t length = 0;
        checkNetcdf(nc_inq_attname(file, variable, i, name.data()));
        checkNetcdf(nc_inq_att(file, variable, name.data(), &type, &length));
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
            checkNetcdf(nc_get_att_text(file, variable, name, attribute.text.data()));
            attribute.text.resize(std::strlen(attribute.text.c_str()));
        } else if (type == NC_STRING && length > 0) {
            std::vector<char*> pointers(length);
            checkNetcdf(nc_get_att_string(file, variable, name, pointers.data()));
            attribute.text = fmt::to_string(fmt::join(takeStrings(pointers), ","));
        } else if (isNumeric(type) && length > 0) {
            attribute.numbers.resize(length);
            attribute.floating = type == NC_FLOAT || type == NC_DOUBLE;
            checkNetcdf(nc_get_att_double(file, variable, name, attribute.numbers.data()));
        }
    });
    return attributes;
}

NetcdfFile::Variable describeVariable(int group, int id)
{
    NetcdfFile::Variable variable;
    Name name{};
    nc_type type = 0;
    int rank = 0;
    checkNetcdf(nc_inq_var(group, id, name.data(), &type, &rank, nullptr, nullptr));
    variable.id = id;
    variable.name = name.data();
    variable.kind = isNumeric(type)
                        ? Kind::Numbers
                        : (type == NC_CHAR ? Kind::Characters : (type == NC_STRING ? Kind::Strings : Kind::Other));
    variable.bits =
        isNumeric(type) && type != NC_FLOAT && type != NC_DOUBLE ? static_cast<int>(8 * bytesOfType(group, type)) : 0;
    variable.isFloat32 = type == NC_FLOAT;
    variable.defaultFill = defaultFillOf(type);
    variable.dimensions.resize(rank);
    checkNetcdf(nc_inq_vardimid(group, id, variable.dimensions.data()));
    variable.attributes = readAttributes(group, id);
    return variable;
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
            header += word + padded(std::strlen(name)) + 4 + word + padded(length * bytesOfType(file, type));
        });
    };
    addAttributes(NC_GLOBAL);
    for (const auto& [id, dimension] : dimensions) {
        header += 2 * word + padded(dimension.name.size());
    }
    int unlimited = -1;
    checkNetcdf(nc_inq_unlimdim(file, &unlimited));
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
        checkNetcdf(nc_inq_vartype(file, variable.id, &type));
        std::size_t bytes = bytesOfType(file, type);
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

std::vector<std::string> NetcdfFile::Attributes::words(std::string_view name) const
{
    std::string list = text(name);
    std::ranges::replace_if(list, [](char c) { return c == ' ' || c == '\n' || c == '\t'; }, ',');
    return splitList(list);
}

NetcdfFile::NetcdfFile(const std::string& path)
{
    const std::unique_lock lock = lockNetcdf();
    // The library fetches a path that looks like a URL; a canonical one does not.
    checkNetcdf(nc_open(std::filesystem::weakly_canonical(std::filesystem::absolute(path)).c_str(), NC_NOWRITE, &m_id));
    try {
        refusePlainHdf5(m_id);
        m_groups.push_back({m_id, ""});
        for (std::size_t group = 0; group < m_groups.size(); ++group) {
            describe(group);
        }
        int format = 0;
        checkNetcdf(nc_inq_format(m_id, &format));
        const bool classic = format != NC_FORMAT_NETCDF4 && format != NC_FORMAT_NETCDF4_CLASSIC;
        if (classic &&
            std::filesystem::file_size(path) < leastBytes(m_id, format, m_dimensions, m_groups[0].variables)) {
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
    const std::unique_lock lock = lockNetcdf();
    nc_close(m_id);
}

/// Also adds the groups that lie directly in this one.
void NetcdfFile::describe(std::size_t number)
{
    const int group = m_groups[number].id;
    int count = 0;
    checkNetcdf(nc_inq_dimids(group, &count, nullptr, 0));
    std::vector<int> ids(count);
    checkNetcdf(nc_inq_dimids(group, &count, ids.data(), 0));
    Name name{};
    for (const int id : ids) {
        std::size_t length = 0;
        checkNetcdf(nc_inq_dim(group, id, name.data(), &length));
        m_dimensions[id] = {name.data(), length, number};
    }
    checkNetcdf(nc_inq_nvars(group, &count));
    for (int id = 0; id < count; ++id) {
        m_groups[number].variables.emplace_back(describeVariable(group, id)).group = number;
    }
    m_groups[number].attributes = readAttributes(group, NC_GLOBAL);

    checkNetcdf(nc_inq_grps(group, &count, nullptr));
    ids.resize(count);
    checkNetcdf(nc_inq_grps(group, &count, ids.data()));
    for (const int id : ids) {
        checkNetcdf(nc_inq_grpname(id, name.data()));
        m_groups.push_back({id, m_groups[number].path + (number > 0 ? "/" : "") + name.data(), number});
    }
}

void NetcdfFile::numberDimensions()
{
    for (const auto& [id, dimension] : m_dimensions) {
        const std::string& name = dimension.name;
        std::vector<Variable>& variables = m_groups[dimension.group].variables;
        const auto hasItsName = [&](const Variable& variable) { return sameName(variable.name, name); };
        if (dimension.length > 1 && std::ranges::none_of(variables, hasItsName)) {
            variables.push_back({-1, name, Kind::Numbers, 64, std::nullopt, {id}, {}, dimension.group});
        }
    }
}

std::vector<const NetcdfFile::Group*> NetcdfFile::groupsAround(std::size_t group) const
{
    std::vector<const Group*> around = {&m_groups[group]};
    while (around.back() != m_groups.data()) {
        around.push_back(&m_groups[around.back()->parent]);
    }
    return around;
}

std::string NetcdfFile::pathOf(const Variable& variable) const
{
    return variable.group == 0 ? variable.name : m_groups[variable.group].path + '/' + variable.name;
}

Box NetcdfFile::wholeOf(const Variable& variable) const
{
    Box box{Shape(variable.dimensions.size()), {}};
    for (const int id : variable.dimensions) {
        box.count.push_back(dimension(id).length);
    }
    return box;
}

} // namespace tidemark
