#pragma once

#include "engine/formats/netcdf/boxes.h"

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tidemark {

/// A netCDF file, through libnetcdf. Its functions throw InputError.
class NetcdfFile {
public:
    struct Attribute {
        /// Several strings are joined with commas.
        std::string text;
        std::vector<double> numbers;
        /// Whether its type is float or double.
        bool floating = false;
    };

    struct Attributes : std::map<std::string, Attribute, std::less<>> {
        /// These are empty if there is no such attribute.
        std::string text(std::string_view name) const;
        std::span<const double> numbers(std::string_view name) const;
        /// The text's parts between spaces or commas.
        std::vector<std::string> words(std::string_view name) const;
    };

    struct Dimension {
        std::string name;
        std::size_t length = 0;
        /// The number of the group that defines it.
        std::size_t group = 0;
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
        std::size_t group = 0;
        bool isFloat32 = false;
    };

    struct Group {
        int id = 0;
        /// Such as "north/mast". It is empty for the root, which is group 0.
        std::string path;
        std::size_t parent = 0;
        Attributes attributes = {};
        std::vector<Variable> variables = {};
    };

    /// How a variable is stored.
    struct Chunks {
        /// Empty if it is stored in one piece.
        Shape shape;
        double bytes = 0;
        /// Whether a chunk must be unpacked whole to read any of it.
        bool packed = false;
    };

    explicit NetcdfFile(const std::string& path);
    NetcdfFile(const NetcdfFile&) = delete;
    NetcdfFile& operator=(const NetcdfFile&) = delete;
    ~NetcdfFile();

    const Dimension& dimension(int id) const { return m_dimensions.at(id); }
    const std::vector<Group>& groups() const { return m_groups; }
    /// The group, and then each that holds it, up to the root.
    std::vector<const Group*> groupsAround(std::size_t group) const;
    /// Such as "north/mast/temp". In the root it is the name alone.
    std::string pathOf(const Variable& variable) const;

    Box wholeOf(const Variable& variable) const;
    Chunks chunksOf(const Variable& variable) const;
    /// Lets the library keep this many of the variable's chunks unpacked.
    void cacheChunks(const Variable& variable, double chunks) const;
    /// The numbers as they are stored, without scaling. A long double holds every type exactly.
    std::vector<long double> readNumbers(const Variable& variable, const Box& box) const;
    std::vector<char> readCharacters(const Variable& variable, const Box& box) const;
    std::vector<std::string> readStrings(const Variable& variable, const Box& box) const;

private:
    template <class Value>
    using GetValues = int(int file, int variable, const std::size_t* first, const std::size_t* count, Value* values);

    void describe(std::size_t number);
    void numberDimensions();
    template <class Value>
    std::vector<Value> read(const Variable& variable, const Box& box, GetValues<Value>* get) const;

    int m_id = 0;
    std::map<int, Dimension> m_dimensions;
    std::vector<Group> m_groups;
};

} // namespace tidemark
