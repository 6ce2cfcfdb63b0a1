#pragma once

#include "engine/core/step.h"
#include "engine/sources/resumption.h"
#include "engine/sources/source_spec.h"

namespace tidemark {

/// What a store knows of one of the sources that its stations came from.
struct StoredSource {
    SourceId id = 0;
    std::string title = {};
    /// Checksums of its inputs, as in a Lane, and of the options that say how to read them.
    std::vector<std::uint32_t> inputs = {};
    std::uint32_t reading = 0;
    /// The names of the columns that it has read.
    std::vector<std::string> values = {};
    Bookmarks bookmarks = {};
    Preambles preambles = {};

    void describe(const SourceSpec& spec);
    /// Call it before it runs with this spec. Followed files come and go, so only those of the last run keep their
    /// places. A file that has been played does so for good, since it may be named again.
    void dropOldFollowedInputs(const SourceSpec& spec);
    bool sharesAnInputWith(const SourceSpec& spec) const;
};

/// What the engine keeps in a store beside the recording, so that it can go on from there.
struct StoredSources {
    /// The settings that decide what the fleets hold after a replay.
    std::string fleetKey;
    SourceId lastId = 0;
    std::vector<StoredSource> all;

    /// Both are empty for a new store. Throws DamagedState.
    static StoredSources load(const std::string& notes, const std::string& bookmarks);
    std::string saveNotes() const;
    std::string saveBookmarks() const;

    StoredSource* find(SourceId id);
    /// For each spec, the id of the source that it goes on from, or 0. That is one that was read with the same options,
    /// and if possible from the same input.
    std::vector<SourceId> match(std::span<const SourceSpec> specs) const;
};

} // namespace tidemark
