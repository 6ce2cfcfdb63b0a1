#pragma once

#include "engine/recording/database.h"
#include "engine/recording/recording_format.h"

namespace tidemark {

/// Whether the path is meant as a recording: by its extension, or because it is an SQLite database.
bool isRecording(const std::string& path);

/// Reads the parts of a recording. Whatever it returns has passed its checksum.
class RecordingReader {
public:
    /// Changes the file only to undo a commit that was cut off. Throws InputError.
    explicit RecordingReader(const std::string& path);

    const RecordingSettings& settings() const { return m_settings; }
    const RecordingProgress& progress() const { return m_progress; }

    /// Returns nothing if the chunk's index entry is damaged.
    std::optional<ChunkEntry> entry(std::uint64_t chunk);
    /// Returns false if the chunk is damaged.
    bool readChunk(std::uint64_t number, Chunk& chunk);
    /// Joins all the keyframe's parts in `state`. Returns false if any part is damaged.
    bool readKeyframe(const Keyframe& keyframe, Chunk& state);
    /// The step must be an alert or an analysis state. Returns nothing if its row is damaged.
    std::optional<Attachment> attachment(const RecordedStep& step);
    /// The station must occur in a chunk or keyframe that has been read.
    const std::string& stationName(StationId station) const { return m_names[station]; }

    /// The overviews of at most `mostChunks` chunks, evenly spread, and the positions of their first and last steps.
    struct Outline {
        std::vector<OverviewPoint> overview;
        std::vector<Time> positions;
    };
    Outline outline(std::uint64_t mostChunks);

    TimingRun timings();

private:
    void open(const std::string& path);
    /// Returns false if the row is damaged.
    bool tryGet(const std::string& table, std::uint64_t key, const std::function<void(Database::Row)>& read);
    bool readSteps(const std::string& table, std::uint64_t key, Chunk& chunk);
    bool loadName(StationId station);

    std::string m_path;
    std::optional<Database> m_database;
    RecordingSettings m_settings;
    RecordingProgress m_progress;
    /// Each name is read when it is first needed, and is empty until then.
    std::vector<std::string> m_names;
};

} // namespace tidemark
