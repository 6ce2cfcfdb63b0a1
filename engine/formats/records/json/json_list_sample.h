#pragma once

#include "engine/formats/records/json/json_list.h"

namespace tidemark {

/// The first records of a list, and the objects around them.
class JsonListSample {
public:
    /// Where a path is looked up: in one of the surroundings, or in the record.
    struct Binding {
        std::optional<std::size_t> level;
        std::string path;
    };

    /// Records that cannot be read are left out.
    JsonListSample(std::span<const JsonDocument> documents, JsonList list);
    JsonListSample(const JsonListSample&) = delete;
    JsonListSample& operator=(const JsonListSample&) = delete;

    const JsonList& list() const { return m_list; }
    /// The records' own fields alone.
    const RecordSample& own() const { return m_own; }
    /// With the fields of the surroundings too. It refers to this object.
    RecordSample withSurroundings() const;
    std::vector<Binding> bind(const ColumnNames& paths) const;
    /// Takes the list's name off the paths, since fields are named from the record. Variables keep their names, and
    /// their paths become the values.
    ColumnChoice fromRecord(ColumnChoice choice) const;

private:
    struct Series {
        JsonListWalker::Surroundings surroundings;
        std::size_t records = 0;
    };

    std::size_t levels() const { return m_series.empty() ? 0 : m_series.front().surroundings.size(); }
    std::span<const std::optional<std::string>> stepsTo(std::size_t level) const;
    Binding bindOuter(const std::string& path) const;

    JsonList m_list;
    std::vector<Series> m_series;
    std::vector<std::string> m_records;
    std::vector<std::string_view> m_recordViews;
    RecordSample m_own;
    std::vector<std::vector<std::string_view>> m_levelViews;
    std::vector<RecordSample> m_levels;
};

/// Picks paths out of the records of a list and the objects around them.
class JsonListPicker {
public:
    explicit JsonListPicker(const std::vector<JsonListSample::Binding>& bindings);

    /// Both throw BadRow.
    void enter(const JsonListWalker::Surroundings& surroundings);
    std::span<const Picked> read(std::string_view record);
    std::span<const std::string_view> otherFields() const { return m_own.picker->otherFields(); }
    bool hasSkippedFields() const { return m_own.picker->hasSkippedFields(); }
    std::size_t pathCount() const { return m_picked.size(); }
    /// The surroundings that it reads.
    std::vector<std::size_t> outerLevels() const;

private:
    struct Level {
        std::size_t number = 0;
        /// Where its paths are among all.
        std::vector<std::size_t> places;
        std::unique_ptr<JsonPicker> picker;
    };

    static Level levelOf(const std::vector<JsonListSample::Binding>& bindings, std::optional<std::size_t> number);
    void take(const Level& level, std::string_view object);

    Level m_own;
    std::vector<Level> m_outer;
    std::vector<Picked> m_picked;
};

} // namespace tidemark
