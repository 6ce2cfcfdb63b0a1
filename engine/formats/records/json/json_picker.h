#pragma once

#include "engine/core/input_error.h"
#include "engine/formats/records/record.h"

#include <memory>

namespace tidemark {

class InvalidJson : public BadRow {
public:
    using BadRow::BadRow;
};

/// Picks the values at some paths out of one JSON object after another.
///
/// A path has a dot before each nested field or position, and * for any: "bids.*.0". Case matters. Numbers are left as
/// their text: through a double they would be rounded twice, and Python's NaN and Infinity would be errors.
class JsonPicker {
public:
    explicit JsonPicker(ColumnNames paths);
    ~JsonPicker();

    std::size_t pathCount() const;
    void setPaths(ColumnNames paths);
    /// Returns one entry for each path. Throws BadRow.
    std::span<const Picked> read(std::string_view object);
    /// The outermost fields of the last object that no path leads into.
    std::span<const std::string_view> otherFields() const;
    /// Whether the last object has such a field at any depth, outside arrays.
    bool hasSkippedFields() const;

private:
    class Walk;

    std::unique_ptr<Walk> m_walk;
};

/// The names of all fields of these objects, in order of first appearance, and after them the paths of nested ones.
ColumnNames findJsonFields(std::span<const std::string_view> objects);
/// The objects must outlive the sample.
RecordSample sampleJsonObjects(std::span<const std::string_view> objects);

} // namespace tidemark
