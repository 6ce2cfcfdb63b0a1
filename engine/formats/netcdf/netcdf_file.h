#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tidemark {

/// The root group of a netCDF file, through libnetcdf. Its functions throw InputError.
class NetcdfFile {
public:
    struct Attribute {
        std::string text;
        std::vector<double> numbers;
        /// Whether its type is float or double.
        bool floating = false;
    };

    struct Attributes : std::map<std::string, Attribute, std::less<>> {
        /// These are empty if there is no such attribute.
        std::string text(std::string_view name) const;
        std::span<const double> numbers(std::string_view name) const;
    };

    struct Dimension {
        std::string name;
        std::size_t length = 0;
    };

    struct Variable {
        enum class Kind { Numbers, Characters, Strings, Other };

        /// Negative for a stand-in that gives the indexes, from 0, of a dimension with no variable of its own.
        int id = 0;
        std::string name;
        Kind kind = Kind::Other;
        /// The width of an integer type; 0 for other types.
        int bits = 0;
        /// The library's fill value, which applies unless an attribute gives another.
        std::optional<double> defaultFill;
        std::vector<int> dimensions;
        Attributes attributes;
    };

    /// A range of one dimension, with the full extent of all others.
    struct Slab {
        int dimension = -1;
        std::size_t first = 0;
        std::size_t count = 0;
    };

    explicit NetcdfFile(const std::string& path);
    NetcdfFile(const NetcdfFile&) = delete;
    NetcdfFile& operator=(const NetcdfFile&) = delete;
    ~NetcdfFile();

    const Dimension& dimension(int id) const { return m_dimensions.at(id); }
    const std::vector<Variable>& variables() const { return m_variables; }
    const Attributes& attributes() const { return m_attributes; }

    /// Sizes the chunk cache for reading the variable in slabs of this dimension, so that no chunk is unpacked twice.
    void prepare(const Variable& variable, int dimension) const;
    /// The numbers as they are stored, without scaling. A long double holds every type exactly.
    std::vector<long double> readNumbers(const Variable& variable, const Slab& slab) const;
    std::string readCharacters(const Variable& variable, const Slab& slab) const;
    std::vector<std::string> readStrings(const Variable& variable, const Slab& slab) const;

private:
    struct Extent {
        std::vector<std::size_t> start;
        std::vector<std::size_t> count;
        std::size_t elements = 1;
    };

    void describe();
    void numberDimensions();
    Extent extentOf(const Variable& variable, const Slab& slab) const;

    int m_id = 0;
    std::map<int, Dimension> m_dimensions;
    std::vector<Variable> m_variables;
    Attributes m_attributes;
};

} // namespace tidemark
