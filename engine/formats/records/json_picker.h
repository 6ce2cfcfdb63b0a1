#pragma once

#include "engine/formats/columns.h"

#include <memory>

namespace tidemark {

/// Picks the values at some paths out of one JSON object after another.
///
/// A path has a dot before each nested field or position, and * for any: "bids.*.0". Case matters. Numbers are left as
/// their text: through a double they would be rounded twice, and Python's NaN and Infinity would be errors.
class JsonPicker {
public:
    /// What the object has at one path. The texts are valid until the next object is read.
    struct Picked {
        /// How often the path's end was reached. An empty array under a * counts.
        std::size_t hits = 0;
        /// Whether the path has a pattern or ends at an array, and so may give any number of texts.
        bool many = false;
        /// "an array" or "an object", if one stood where a single value belongs.
        std::string_view obstacle;
        std::vector<std::string_view> texts;
    };

    explicit JsonPicker(ColumnNames paths);
    ~JsonPicker();

    /// Returns one entry for each path. Throws BadRow.
    std::span<const Picked> read(std::string_view object);
    /// The outermost fields of the last object that no path leads into.
    std::span<const std::string_view> otherFields() const;

private:
    class Walk;

    std::unique_ptr<Walk> m_walk;
};

/// The names of all fields of these objects, in order of first appearance, and after them the paths of nested ones.
ColumnNames findJsonFields(std::span<const std::string_view> objects);

} // namespace tidemark
