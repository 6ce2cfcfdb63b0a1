#pragma once

#include "engine/formats/records/pooling_guard.h"
#include "engine/formats/records/record_reader.h"
#include "engine/formats/row_filter.h"
#include "engine/formats/text/cell_reader.h"

namespace tidemark {

/// Reads one variable of records. If the choice has --variables, that is the name of this one, and the value its field.
class RecordRows final : public RecordReader {
public:
    /// A name and its value, for --wide.
    using NamedCell = std::pair<std::string_view, std::string_view>;

    /// Throws ColumnError.
    RecordRows(const ParserSetup& setup, const RecordSample& sample);

    /// The readings' paths come first.
    const ColumnNames& paths() const override { return m_paths; }
    std::size_t valueCount() const { return m_stationAt; }
    bool holdsReadings(std::size_t path) const override { return path < valueCount(); }
    const RecordRoles& roles() const override { return m_roles; }
    PoolingGuard& guard() { return m_guard; }
    const Layout& layout() const override { return m_layout; }

    bool read(const Record& record) override;
    /// Gives each cell as the reading of the station that it names.
    void readWide(const Record& record, std::span<const NamedCell> cells);
    void startSeries(bool inNewDocument) override { m_guard.startSeries(inNewDocument); }
    void endSeries() override { m_guard.endSeries(); }
    void finish() override;

private:
    void listPaths();
    bool isKept(const Record& record);
    void readKept(const Record& record);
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
    StatedLocation readLocation(std::span<const Picked> picked) const;
    std::optional<std::string_view> readGroup(std::span<const Picked> picked) const;
    void noteWhatIsLacking();
    void refuseUnseenPaths() const;
    [[noreturn]] void refuseUnseen(std::size_t path) const;

    RowSink& m_sink;
    std::string m_inputName;
    std::string m_variable;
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
    /// units, the group and the watched fields.
    ColumnNames m_paths;
    std::size_t m_stationAt = 0;
    std::size_t m_timeAt = 0;
    std::size_t m_filterAt = 0;
    std::size_t m_locationAt = 0;
    std::size_t m_offsetAt = 0;
    std::size_t m_groupAt = 0;
    std::size_t m_watchedAt = 0;
    /// For each value, the path of its unit.
    std::vector<std::optional<std::size_t>> m_unitAt;
    std::map<std::string, ValueUnits, std::less<>> m_unitsOfLabels;

    std::vector<bool> m_seen;
    bool m_anyRow = false;
    bool m_anyGroup = false;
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
