#include "engine/pipeline/store/stored_sources.h"

#include "engine/analysis/saved_state.h"
#include "engine/formats/reading_options.h"
#include "engine/formats/wire/frame.h"

#include <cereal/types/utility.hpp>

namespace tidemark {

// Stores hold these bytes, so they are a file format.

template <typename Archive>
void serialize(Archive& archive, Lane& lane)
{
    archive(lane.input, lane.part);
}

template <typename Archive>
void serialize(Archive& archive, Bookmark& bookmark)
{
    archive(bookmark.place, bookmark.detail, bookmark.updates);
}

template <typename Archive>
void serialize(Archive& archive, StoredSource& source)
{
    archive(source.id, source.title, source.inputs, source.reading, source.values, source.preambles);
}

namespace {

std::uint32_t readingChecksumOf(const SourceSpec& spec)
{
    std::string text;
    for (const auto& [name, value] : settingsOf(spec.columns)) {
        text.append(name).append("=").append(value).append("\n");
    }
    return frameChecksum(text);
}

} // namespace

void StoredSource::describe(const SourceSpec& spec)
{
    title = titleOf(spec);
    reading = readingChecksumOf(spec);
    inputs.clear();
    std::ranges::transform(spec.inputs, std::back_inserter(inputs), laneInputOf);
}

void StoredSource::dropOldFollowedInputs(const SourceSpec& spec)
{
    std::vector<std::uint32_t> kept = inputs;
    std::ranges::transform(spec.inputs, std::back_inserter(kept), laneInputOf);
    const auto isOld = [&](std::uint32_t input) { return spec.follow && std::ranges::count(kept, input) == 0; };
    std::erase_if(bookmarks, [&](const auto& one) { return !one.first.isPlayed() && isOld(one.first.input); });
    std::erase_if(preambles, [&](const auto& one) { return isOld(one.first.first); });
}

bool StoredSource::sharesAnInputWith(const SourceSpec& spec) const
{
    return std::ranges::find_first_of(spec.inputs, inputs, {}, laneInputOf) != spec.inputs.end();
}

StoredSources StoredSources::load(const std::string& notes, const std::string& bookmarks)
{
    StoredSources stored;
    if (!notes.empty()) {
        readState(notes, 0, [&](auto& archive) { archive(stored.fleetKey, stored.lastId, stored.all); });
        readState(bookmarks, 0, [&](auto& archive) {
            for (StoredSource& source : stored.all) {
                archive(source.bookmarks);
            }
        });
    }
    return stored;
}

std::string StoredSources::saveNotes() const
{
    return writeState([this](auto& archive) { archive(fleetKey, lastId, all); });
}

std::string StoredSources::saveBookmarks() const
{
    return writeState([this](auto& archive) {
        for (const StoredSource& source : all) {
            archive(source.bookmarks);
        }
    });
}

StoredSource* StoredSources::find(SourceId id)
{
    const auto found = std::ranges::find(all, id, &StoredSource::id);
    return found == all.end() ? nullptr : &*found;
}

std::vector<SourceId> StoredSources::match(std::span<const SourceSpec> specs) const
{
    std::vector<SourceId> ids(specs.size());
    for (const bool needsSameInput : {true, false}) {
        for (std::size_t i = 0; i < specs.size(); ++i) {
            const auto fits = [&, reading = readingChecksumOf(specs[i])](const StoredSource& source) {
                return source.reading == reading && std::ranges::count(ids, source.id) == 0 &&
                       (!needsSameInput || source.sharesAnInputWith(specs[i]));
            };
            if (const auto found = ids[i] == 0 ? std::ranges::find_if(all, fits) : all.end(); found != all.end()) {
                ids[i] = found->id;
            }
        }
    }
    return ids;
}

} // namespace tidemark
