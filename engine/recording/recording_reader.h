#pragma once

#include "engine/recording/recording_format.h"
#include "engine/recording/storage/row_store.h"

#include <map>

namespace tidemark {

/// Whether the path is meant as a recording: by its extension, because it is an SQLite database, or because it is a
/// store or one of its segments.
bool isRecording(const std::string& path);

/// Reads the parts of a recording. Whatever it returns has passed its checksum.
class RecordingReader {
public:
    /// Changes the file only to undo a commit that was cut off. Throws InputError.
    explicit RecordingReader(const std::string& path, std::unique_ptr<RowStore> rows = nullptr);

    /// What changed during the run is named in order: "WTMP; then ATMP".
    const RecordingSettings& settings() const { return m_settings; }
    const RecordingProgress& progress() const { return m_progress; }
    /// Those that were written last.
    const RecordingSettings& lastSettings() const { return m_lastSettings; }
    /// These two are 0 unless it is a store that has dropped segments. progress() counts what was in those too.
    std::uint64_t firstChunk() const { return m_store->firstKey(RecordedTable::Chunks); }
    std::uint64_t droppedUpdates() const { return m_store->droppedUpdates(); }
    /// The present ones are those of its first predictor.
    const OutputNames& outputNames() const { return m_outputNames; }
    /// Whether the last chunk is lost and was never counted, so that there were more updates than progress() says.
    bool hasLostCount() const { return m_lostCount; }

    /// Returns nothing if the chunk's index entry is damaged.
    std::optional<ChunkEntry> entry(std::uint64_t chunk);
    /// Returns false if the chunk is damaged.
    bool readChunk(std::uint64_t number, Chunk& chunk);
    /// Joins all the keyframe's parts in `state`. Returns false if any part is damaged.
    bool readKeyframe(const Keyframe& keyframe, Chunk& state);
    /// The step must be an alert or an analysis state. Returns nothing if its row is damaged.
    std::optional<Attachment> attachment(const RecordedStep& step);
    /// Formats 1 and 2 number their stations once, and have no names in their chunks.
    bool hasOldFormat() const { return m_store->hasOldFormat(); }
    /// For those formats. The station must occur in a chunk or keyframe that has been read.
    const std::string& oldStationName(StationId station) const { return m_oldNames[station]; }
    /// The last `most` alerts before a chunk, oldest first. Damaged ones are left out.
    std::vector<Alert> alertsBefore(std::uint64_t chunk, std::size_t most);

    /// The kinds of damage that reading has met so far, apart from the lost chunks, keyframes and attachments.
    struct Damage {
        /// Any that had to be mended or gone round.
        bool any = false;
        bool lostSettings = false;
        /// Only in formats 1 and 2.
        bool lostNames = false;

        bool operator==(const Damage&) const = default;
    };
    Damage damage() const { return {m_lostProgress || m_store->hasMetDamage(), m_lostSettings, m_lostNames}; }

    /// The overviews of at most `mostChunks` chunks, evenly spread, and the positions of their first and last steps.
    struct Outline {
        std::vector<OverviewPoint> overview;
        std::vector<Time> positions;
    };
    Outline outline(std::uint64_t mostChunks);

    TimingRun timings();

private:
    /// Returns false if the row is damaged.
    bool tryGet(RecordedTable table, std::uint64_t key, const ReadRow& read);
    void readProgress();
    void countLatestRows();
    void readSettings();
    void readLateEntry();
    bool readSteps(RecordedTable table, std::uint64_t key, Chunk& chunk);
    std::optional<Alert> readAlert(std::uint64_t id);
    bool loadOldName(StationId station);
    std::uint64_t countOldAlertsBefore(std::uint64_t chunk);

    std::string m_path;
    std::unique_ptr<RowStore> m_store;
    RecordingSettings m_settings;
    RecordingSettings m_lastSettings;
    RecordingProgress m_progress;
    ClockLeap m_leap;
    OutputNames m_outputNames;
    bool m_lostProgress = false;
    bool m_lostCount = false;
    bool m_lostSettings = false;
    bool m_lostNames = false;

    // Only for formats 1 and 2.
    /// Each name is read when it is first needed, and is empty until then.
    std::vector<std::string> m_oldNames;
    /// How many alerts lie before some of the chunks.
    std::map<std::uint64_t, std::uint64_t> m_oldAlertsBefore = {{0, 0}};
};

} // namespace tidemark
