#pragma once

#include "engine/formats/units/row_converter.h"
#include "engine/sources/files/file_stations.h"
#include "engine/sources/files/update_store.h"

namespace tidemark {

/// Gathers the rows of one file into updates.
class FileRows final : public RowSink {
public:
    /// `path` is the input itself or one of the files in it.
    FileRows(const FileInput& input, std::string path, FileStations& stations, UpdateStore& store, SourceLog& log);

    void row(const Row& row) override;
    void badRow(std::size_t line, std::string_view cause) override;
    void note(const std::string& message) override;

    /// Prepares for the file to be read again from its start. The rows that have been taken are then skipped.
    void startOver() { m_toSkip = m_taken; }
    /// Stores the last updates.
    void finish();

    /// Whether the file's rows have times; nothing if there has been no good row.
    std::optional<bool> timed() const { return m_timed; }
    bool hasUnits() const { return m_converter.has_value(); }
    const std::vector<std::string>& notes() const { return m_notes; }

private:
    /// Adjacent rows of one variable that have one reading and the same station and time are one update.
    struct Update {
        bool mayContinue = false;
        /// Empty if the station was known.
        std::string station;
        std::optional<Time> time;
        /// False until one of its rows has a reading.
        bool exists = false;
        StationId id = 0;
        /// The series' name if it has no number, and otherwise empty.
        std::string unlisted;
        ReadingBuffer readings;
        std::vector<std::size_t> identities;
        std::optional<Location> location;
        std::uint64_t order = 0;
        /// The variable's earlier updates that had no time.
        std::int64_t untimedBefore = 0;
    };

    /// The station and group of the last row of a series, as written and as checked.
    struct LastNames {
        bool isSet = false;
        bool named = false;
        std::string writtenStation;
        std::string writtenGroup;
        std::string station;
        std::string group;
        /// What has been reported of the station since then.
        std::optional<std::pair<std::optional<Time>, Location>> located;
    };

    void checkAndTake(Row row);
    void takeSeries(Row row);
    void checkNames(const Row& row);
    void take(const Row& row, StationId known, Update& update);
    static bool continues(const Row& row, StationId known, const Update& update);
    StationId list(const Row& row, Update& update);
    void locate(const Row& row, Location location);
    void store(Update& update);
    bool isTakenAlready();
    Readings converted(const Row& row);
    std::string_view placeholderFor(const Row& row);

    const FileInput& m_input;
    std::string m_path;
    FileStations& m_stations;
    UpdateStore& m_store;
    SourceLog& m_log;
    /// Whether the store also gets each row's identity, by which a sliding window recognises a repeated row.
    bool m_identify;
    std::optional<bool> m_timed;
    std::vector<std::string> m_notes;
    std::optional<RowConverter> m_converter;
    std::uint64_t m_taken = 0;
    std::uint64_t m_toSkip = 0;

    /// The length of the name that the readers give to rows that have none.
    std::size_t m_inputNameBytes;
    /// The file's index in the group's FileNames, once it has had such a row.
    std::optional<std::size_t> m_unnamedFile;
    std::string m_placeholder;
    std::string m_channel;

    Update m_unnamed;
    PerVariable<Update> m_ofVariables;
    /// The highest order of the earlier files' updates.
    std::uint64_t m_orderBefore;
    LastNames m_last;
    std::string m_packed;
    /// Those that have not been reported yet.
    std::size_t m_missing = 0;
    bool m_hasToldOfLocation = false;
};

} // namespace tidemark
