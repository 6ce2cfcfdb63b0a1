#pragma once

#include "engine/formats/columns.h"

#include <functional>
#include <memory>

namespace tidemark {

/// What a record has at one path. The texts are valid until the next record is read.
struct Picked {
    /// How often the path's end was reached. An empty array under a * counts.
    std::size_t hits = 0;
    /// Whether the path has a pattern or ends at an array, and so may give any number of texts.
    bool many = false;
    /// "an array" or "an object", if one stood where a single value belongs.
    std::string_view obstacle;
    std::vector<std::string_view> texts;
    /// Whether the format fixes their decimal mark, as JSON does for numbers that are not in quotes.
    bool literal = false;
};

/// The first records of an input, from which the roles of its fields are found.
struct RecordSample {
    using Visit = std::function<void(std::span<const Picked>)>;

    /// What one path gives in all the records together.
    struct Column {
        bool found = false;
        /// Some records have an object or nested arrays there, and none has values.
        bool obstructed = false;
        /// One for each record that has a single value there which is not empty.
        std::vector<std::string> texts;
    };

    std::vector<Column> columnsAt(const ColumnNames& paths) const;
    Column columnAt(const std::string& path) const { return columnsAt({path}).front(); }
    ColumnNames allFields() const;
    bool varies(const std::string& path) const;

    std::string format;
    ColumnNames fields;
    /// Visits each record that can be read, with one entry for each path.
    std::function<void(const ColumnNames& paths, const Visit&)> pick;
    /// The fields of the objects around a list of records.
    ColumnNames outerFields = {};
    /// Those of `fields` that cannot be readings.
    ColumnNames labels = {};
    /// The station if the user names none, where the format has one.
    ColumnNames station = {};
    /// The key under which the records lie.
    std::string listName = {};
    /// The field that holds the key of each record, where they are keyed: a time, a name or a row's number.
    std::string key = {};
    /// The format gives the time apart from the fields.
    bool stamped = false;
    /// It is normal for a record to lack the readings' field.
    bool sparse = false;
    /// A field may be named by the end of its path, or without its unit.
    bool looseNames = false;
    /// The fields are positions, counted from 1.
    bool numbered = false;
    /// The records are made from parallel arrays.
    bool parallel = false;
    /// The records are SenML's, with their base fields applied.
    bool senml = false;
    /// What `pick` reads, if the sample is to outlast the input's first lines.
    std::shared_ptr<const void> owner = nullptr;
};

/// A copy of some lines, for a sample to own.
struct KeptLines {
    explicit KeptLines(std::span<const std::string_view> lines)
        : texts(lines.begin(), lines.end()), views(texts.begin(), texts.end())
    {
    }
    KeptLines(const KeptLines&) = delete;
    KeptLines& operator=(const KeptLines&) = delete;

    std::vector<std::string> texts;
    std::vector<std::string_view> views;
};

/// What follows the last dot, without spaces around it.
std::string_view lastPartOf(std::string_view path);
/// What comes before the last dot. Empty if there is none.
std::string_view parentOf(std::string_view path);
/// Whether the name is one of these, whatever its case and the marks between its words.
bool isOneOfNames(std::string_view name, std::initializer_list<std::string_view> names);
/// Whether the name is as general as "value".
bool namesAnyReading(std::string_view name);
bool hasField(const ColumnNames& fields, std::string_view name);

template <class Test>
ColumnNames fieldsThat(ColumnNames fields, Test test)
{
    std::erase_if(fields, std::not_fn(test));
    return fields;
}

} // namespace tidemark
