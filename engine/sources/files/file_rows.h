#pragma once

#include "engine/core/station_names.h"
#include "engine/sources/files/update_store.h"

namespace tidemark {

/// Gathers the rows of one file into updates.
class FileRows final : public RowSink {
public:
    /// With `identify`, the store also gets each row's identity, by which a repeated row is recognised.
    FileRows(std::string path, StationNames& names, UpdateStore& store, SourceLog& log, bool identify);

    void row(const Row& row) override;
    void badRow(std::size_t line, std::string_view cause) override;
    void note(const std::string& message) override;

    /// Prepares for the file to be read again from its start. The rows that have been taken are then skipped.
    void startOver() { m_toSkip = m_taken; }
    /// Stores the last update.
    void finish();

    /// Whether the file's rows have times; nothing if there has been no good row.
    std::optional<bool> timed() const { return m_timed; }
    const std::vector<std::string>& notes() const { return m_notes; }

private:
    bool isTakenAlready();
    StationId idOf(std::string_view station);

    std::string m_path;
    StationNames& m_names;
    UpdateStore& m_store;
    SourceLog& m_log;
    bool m_identify;
    std::optional<bool> m_timed;
    std::vector<std::string> m_notes;
    std::uint64_t m_taken = 0;
    std::uint64_t m_toSkip = 0;
    std::int64_t m_updates = 0;
    StationId m_lastId = 0;

    // Adjacent rows of one reading with the same station and time are one update.
    bool m_mayContinue = false;
    std::string m_station;
    std::optional<Time> m_time;
    /// Nothing until one of the update's rows has a reading.
    std::optional<StationId> m_id;
    std::vector<float> m_readings;
    std::vector<std::size_t> m_identities;
};

} // namespace tidemark
