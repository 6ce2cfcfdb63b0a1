#pragma once

#include "engine/formats/records/pooling_guard.h"
#include "engine/formats/records/record_roles.h"
#include "engine/formats/row_filter.h"
#include "engine/formats/text/cell_reader.h"

namespace tidemark {

/// Turns records of named fields into rows. The format's parser picks the texts at paths() out of each record.
class RecordRows {
public:
    struct Record {
        /// One for each path.
        std::span<const Picked> picked;
        /// The record as it was written.
        std::string_view text;
        std::size_t line = 0;
        /// The time that the format gives apart from the fields.
        std::optional<Time> stamp = std::nullopt;
    };

    /// A name and its value, for --wide.
    using NamedCell = std::pair<std::string_view, std::string_view>;

    /// Throws ColumnError.
    RecordRows(const ParserSetup& setup, const RecordSample& sample);

    /// The readings' paths come first.
    const ColumnNames& paths() const { return m_paths; }
    std::size_t valueCount() const { return m_stationAt; }
    const RecordRoles& roles() const { return m_roles; }
    PoolingGuard& guard() { return m_guard; }
    const Layout& layout() const { return m_layout; }

    /// Throws BadRow, or InputError if the input cannot be read on.
    void read(const Record& record);
    /// Gives each cell as the reading of the station that it names.
    void readWide(const Record& record, std::span<const NamedCell> cells);
    /// In a message, throws BadRow for a field with a usual name that is new, so that the message gets a new parser.
    void refuseNewFields(std::span<const std::string_view> names) const;
    void finish();

private:
    void listPaths();
    bool isKept(const Record& record);
    void skipOtherKind(std::size_t line);
    void reportOtherKinds();
    void readValues(std::span<const Picked> picked);
    void addReadings(std::span<const Picked> picked, std::size_t path);
    ValueUnits& unitsOfLabel(std::string_view label);
    [[noreturn]] void refuseObstacle(std::size_t path, std::string_view obstacle) const;
    std::optional<std::string_view> single(std::span<const Picked> picked, std::size_t path, bool required) const;
    std::optional<std::string_view> readStation(std::span<const Picked> picked);
    std::optional<Time> readTime(const Record& record, std::string_view station);
    void followUtcOffset(const Picked& offset);
    std::optional<Location> readLocation(std::span<const Picked> picked) const;
    void noteWhatIsLacking();
    void refuseUnseenPaths() const;

    RowSink& m_sink;
    std::string m_inputName;
    Medium m_medium;
    RecordRoles m_roles;
    bool m_timeNamed;
    bool m_sparse;
    /// With no --value, each record may use "values" or "value".
    bool m_eitherValueName;
    /// With a sliding window, a list in which a pattern finds nothing (no trades, say) must not empty that window.
    bool m_emptyListIsNoUpdate;
    /// The station is a key of the format's own, which a record may lack.
    bool m_stationOptional;
    Layout m_layout;
    CellReader m_cells;
    TimeStyle m_timeStyle;
    std::string m_utcOffset;
    RowFilter m_filter;
    PoolingGuard m_guard;

    /// In order, the paths of the values, the station, the time, the filter, the location, the offset from UTC, the
    /// units and the watched fields.
    ColumnNames m_paths;
    std::size_t m_stationAt = 0;
    std::size_t m_timeAt = 0;
    std::size_t m_filterAt = 0;
    std::size_t m_locationAt = 0;
    std::size_t m_offsetAt = 0;
    std::size_t m_watchedAt = 0;
    /// For each value, the path of its unit.
    std::vector<std::optional<std::size_t>> m_unitAt;
    std::map<std::string, ValueUnits, std::less<>> m_unitsOfLabels;

    std::vector<bool> m_seen;
    bool m_anyRow = false;
    bool m_anyNamed = false;
    bool m_anyTimed = false;
    bool m_anyReading = false;
    std::size_t m_otherKinds = 0;
    std::vector<std::size_t> m_otherLines;
    std::string m_joinedName;
    ReadingBuffer m_readings;
    std::vector<std::string_view> m_timeParts;
};

} // namespace tidemark
