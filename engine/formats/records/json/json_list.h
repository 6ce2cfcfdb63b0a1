#pragma once

#include "engine/formats/records/json/senml.h"

namespace tidemark {

/// Where the records lie in a JSON document, and how they are written.
struct JsonList {
    enum class Kind {
        /// The document is one record.
        Whole,
        /// An array of objects.
        Objects,
        /// An array of arrays, whose names may stand beside it or in its first row.
        Rows,
        /// An object of parallel arrays.
        Columns,
        /// An object whose members are the records. Each has its name in the field "key".
        Keyed,
        /// An object of columns, each an object of values under their records' keys.
        KeyedColumns,
    };
    enum class Senml { No, Stored, Live };

    /// The way from the document to the array or object: a member's name, or nothing for each element of an array.
    using Steps = std::vector<std::optional<std::string>>;

    /// The step into each member of an object, and the field that then has that member's name.
    static constexpr const char* eachMember = "*";
    static constexpr const char* nameField = "list";

    Kind kind = Kind::Whole;
    Steps steps = {};
    Senml senml = Senml::No;

    bool operator==(const JsonList&) const = default;
};

/// Whether the member is an array of the times of others.
bool holdsTimes(const JsonParts::Member& member);
/// Whether the member is an object of single values under times or numbers.
bool isKeyedColumn(const JsonParts::Member& member);

/// The members' names along the steps, joined with dots.
std::string nameOfSteps(std::span<const std::optional<std::string>> steps);
/// What is left of a path that starts with these steps. A * for each element may be left out, and "$" is the document.
std::optional<std::string> pathAfter(std::span<const std::optional<std::string>> steps, std::string_view path);

/// Gives each record of a list as the text of a JSON object. Its functions throw JsonFault.
class JsonListWalker {
public:
    /// One JSON object for each object on the way to a list, with its other members.
    using Surroundings = std::vector<std::string>;

    struct Visitor {
        /// Comes before each list's records. Returns whether to go on.
        std::function<bool(const Surroundings&)> list;
        /// `place` lies in the document. `fault` is empty unless the record cannot be read.
        std::function<void(std::string_view record, const char* place, std::string_view fault)> record;
    };

    explicit JsonListWalker(JsonList list, std::size_t mostInList = SIZE_MAX)
        : m_list(std::move(list)), m_most(mostInList)
    {
    }

    /// Saves splitting the columns that none of these paths leads into, and leaves other levels' surroundings empty.
    void keepOnly(ColumnNames paths, std::vector<std::size_t> levels);
    void walk(const JsonDocument& document, const Visitor& visitor);
    /// The field that has the records' keys, if such records have been met.
    const char* keyField() const { return m_keyField; }
    /// Whether rows without names have been met. Their fields are named "1", "2" and so on.
    bool isNumbered() const { return m_numbered; }

private:
    using Members = std::vector<JsonParts::Member>;

    bool descend(std::string_view value, std::size_t step, const Members& siblings);
    bool readList(std::string_view value, const Members& siblings);
    void surroundWith(const Members& members, const std::function<bool(std::size_t)>& keeps);
    /// Announces a list whose own object has these members beside its columns.
    bool startList(const Members& members, const std::function<bool(std::size_t)>& keeps);
    bool readObjects(std::string_view value, const Members& siblings);
    bool readKeyed(std::string_view object);
    bool readKeyedColumns(std::string_view object);
    bool readColumns(std::string_view object);
    bool readRows(std::string_view array, const Members& siblings);
    ColumnNames keysBeside(const Members& siblings);
    std::vector<std::string_view> arrayBeside(const Members& siblings, std::initializer_list<std::string_view> names,
                                              std::size_t most);
    bool isWanted(const std::string& column) const;

    JsonList m_list;
    std::size_t m_most;
    ColumnNames m_wanted;
    std::optional<std::vector<std::size_t>> m_wantedLevels;
    JsonParts m_parts;
    const Visitor* m_visitor = nullptr;
    Surroundings m_surroundings;
    /// The array of times of the nearest object around the list that has one.
    std::optional<JsonParts::Member> m_outerTimes;
    std::string m_record;
    bool m_numbered = false;
    const char* m_keyField = "";
    SenmlPack m_pack;
    bool m_continuesPack = false;
};

} // namespace tidemark
