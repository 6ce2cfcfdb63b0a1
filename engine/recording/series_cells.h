#pragma once

#include "engine/recording/recording_format.h"
#include "engine/recording/storage/cell_codec.h"
#include "engine/recording/storage/stored_row.h"

namespace tidemark {

// The cells of a chunk that have its series' variables and groups, and its stations' locations. The functions that take
// them throw DatabaseError.

/// A chunk's names, taken apart.
struct NameParts {
    struct Texts {
        std::string text;
        std::vector<std::uint32_t> lengths;
    };

    NameParts() = default;
    explicit NameParts(const Chunk& chunk);

    /// Adds all but the stations.
    void addOthers(CellEncoder& cells) const;

    Texts stations;
    Texts variables;
    Texts groups;
};

/// Packs them into the chunk's names, which are those of the stations so far.
void takeOtherNames(StoredRow& row, Chunk& chunk);

void addLocations(const Chunk& chunk, CellEncoder& cells);
void takeLocations(StoredRow& row, Chunk& chunk);

} // namespace tidemark
