#include "file_stream.h"

#include "cell_text.h"
#include "data_files.h"
#include "frames_or_text.h"
#include "input_error.h"
#include "station_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>
#include <utility>

namespace tidemark {
namespace {

struct StoredUpdate {
    Time time;
    std::uint64_t offset = 0;
    StationId station = 0;
    std::uint32_t count = 0;
};

/// Deques, because they grow without ever holding two copies.
struct Store {
    StationNames names;
    std::deque<StoredUpdate> updates;
    std::deque<float> readings;
};

/// Gathers the rows of one file into updates.
class FileRows final : public RowSink {
public:
    FileRows(std::string path, Store& store, InputLog& log) : m_path(std::move(path)), m_store(store), m_log(log) {}

    void row(const Row& row) override
    {
        checkRow(row);
        if (m_timed.value_or(row.time.has_value()) != row.time.has_value()) {
            throw BadRow(row.time ? "it has a time, and earlier rows have none"
                                  : "it has no time, and earlier rows do");
        }
        m_timed = row.time.has_value();

        const bool continues = row.oneReading && m_run && m_run->time == row.time && m_run->station == row.station;
        if (!continues) {
            m_run = row.oneReading && row.time ? std::optional(Run{std::string(row.station), *row.time}) : std::nullopt;
            m_runStored = false;
        }
        const auto finite = [](float reading) { return std::isfinite(reading); };
        const auto count = static_cast<std::uint32_t>(std::ranges::count_if(row.readings, finite));
        m_log.missing(row.readings.size() - count);
        if (count == 0 && !row.readings.empty()) {
            return;
        }
        if (!m_runStored) {
            startUpdate(row);
        }
        StoredUpdate& update = m_store.updates.back();
        update.count += count;
        if (update.count > maxUpdateReadings) {
            throw InputError(fmt::format("{} has more than the limit of {} readings at {}", row.station,
                                         maxUpdateReadings, formatTime(update.time)));
        }
        std::ranges::copy_if(row.readings, std::back_inserter(m_store.readings), finite);
    }

    /// Whether its rows have times; nothing if it has had no good row.
    std::optional<bool> timed() const { return m_timed; }

    void badRow(std::size_t line, std::string_view cause) override
    {
        m_log.skipped(fmt::format("{}:{}: {}", m_path, line, cause));
    }

private:
    /// Adjacent rows of one reading with the same station and time.
    struct Run {
        std::string station;
        Time time;
    };

    void startUpdate(const Row& row)
    {
        const std::optional<StationId> station = m_store.names.idOf(row.station);
        if (!station) {
            throw InputError(fmt::format("it has more than the limit of {} stations", maxStations));
        }
        m_store.updates.push_back(
            {row.time.value_or(Time(std::chrono::seconds(m_updates++))), m_store.readings.size(), *station, 0});
        m_runStored = true;
    }

    std::string m_path;
    Store& m_store;
    InputLog& m_log;
    std::optional<bool> m_timed;
    std::optional<Run> m_run;
    bool m_runStored = false;
    std::int64_t m_updates = 0;
};

/// Calls `read` for each of the input's files, until it returns false. A folder may also hold other things: files of
/// no known format or without the columns go to `passedOver`, unless that is all there is.
void forUsableFiles(const std::string& input, const VisitFile& read,
                    const std::function<void(const std::string&)>& passedOver)
{
    std::vector<std::string> causes;
    std::exception_ptr reported = std::make_exception_ptr(InputError(input + ": the folder has no files"));
    bool reportedHasColumns = false;
    bool anyUsable = false;
    forEachFile(input, [&](const std::filesystem::path& file) {
        try {
            const bool more = read(file);
            anyUsable = true;
            return more;
        } catch (const ColumnError& error) {
            reported = std::exchange(reportedHasColumns, true) ? reported : std::current_exception();
            causes.emplace_back(error.what());
        } catch (const NotData& error) {
            reported = causes.empty() ? std::current_exception() : reported;
            causes.emplace_back(error.what());
        }
        return true;
    });
    if (!anyUsable) {
        std::rethrow_exception(reported);
    }
    std::ranges::for_each(causes, passedOver);
}

class FileStream final : public UpdateStream {
public:
    FileStream(std::string input, ColumnChoice choice) : m_input(std::move(input)), m_choice(std::move(choice)) {}

    SourceInfo open(InputLog& log) override
    {
        SourceInfo info;
        const auto load = [&](const std::filesystem::path& file) {
            if (log.stopping()) {
                return false;
            }
            FileRows rows(file.string(), m_store, log);
            FramesOrText reader(inputNameOf(file), m_choice, Medium::File, rows);
            if (const std::optional<std::string> damage = readFile(file, reader, [&] { return log.stopping(); })) {
                rows.badRow(reader.linesRead() + 1, *damage);
            }
            if (!log.stopping()) {
                compare(file.string(), *reader.layout(), rows.timed(), log);
            }
            return true;
        };
        forUsableFiles(m_input, load, [&](const std::string& cause) { log.skipped(cause); });

        std::deque<StoredUpdate>& updates = m_store.updates;
        if (!log.stopping() && !std::ranges::is_sorted(updates, {}, &StoredUpdate::time)) {
            std::ranges::stable_sort(updates, {}, &StoredUpdate::time);
        }
        info.layout = m_layout;
        info.seekable = true;
        info.timed = m_timed;
        info.totalUpdates = updates.size();
        return info;
    }

    std::vector<Time> landmarks() const override
    {
        const std::size_t count = std::min(m_store.updates.size(), mostLandmarks);
        std::vector<Time> times(count);
        for (std::size_t i = 0; i < count; ++i) {
            times[i] = m_store.updates[i * (m_store.updates.size() - 1) / std::max<std::size_t>(count - 1, 1)].time;
        }
        return times;
    }

    void rewind(Time /*position*/) override { m_next = 0; }

    std::optional<SourceStep> next() override
    {
        if (m_next == m_store.updates.size()) {
            return std::nullopt;
        }
        const StoredUpdate& update = m_store.updates[m_next++];
        return SourceStep{update.time, update.station, update.count};
    }

    void read(std::span<float> readings) override
    {
        const auto first = m_store.readings.begin() + static_cast<std::ptrdiff_t>(m_store.updates[m_next - 1].offset);
        std::copy_n(first, readings.size(), readings.begin());
    }

    std::string stationName(StationId station) const override { return m_store.names[station]; }

private:
    /// A folder's files go into one index, so what was found in them without being named must agree.
    void compare(const std::string& file, const Layout& layout, std::optional<bool> timed, InputLog& log)
    {
        for (const std::string& note : layout.notes) {
            if (m_notes.insert(note).second) {
                log.note(fmt::format("{}: {}", file, note));
            }
        }
        if (!timed) {
            log.note(file + ": it has no good rows");
            m_layout = m_layout.format.empty() ? layout : m_layout;
        } else if (m_firstFile.empty()) {
            m_firstFile = file;
            m_layout = layout;
            m_timed = *timed;
        } else if (m_choice.values.empty() && !std::ranges::equal(layout.values, m_layout.values, sameQuantity)) {
            throw InputError(fmt::format("{} has its readings in {}, and {} in {}; choose one with --value",
                                         m_firstFile, inQuotes(m_layout.values.front()), file,
                                         inQuotes(layout.values.front())));
        } else if (*timed != m_timed) {
            throw InputError(fmt::format("{} has times and {} has none, so they cannot play together; name the time's "
                                         "column with --time",
                                         m_timed ? m_firstFile : file, m_timed ? file : m_firstFile));
        }
    }

    std::string m_input;
    ColumnChoice m_choice;
    std::string m_firstFile;
    Layout m_layout;
    bool m_timed = false;
    std::set<std::string> m_notes;
    Store m_store;
    std::size_t m_next = 0;
};

} // namespace

std::unique_ptr<UpdateStream> createFileStream(const std::string& input, const ColumnChoice& choice)
{
    return std::make_unique<FileStream>(input, choice);
}

Layout inspectFiles(const std::string& input, const ColumnChoice& choice)
{
    constexpr int mostFilesTried = 100;
    int tried = 0;
    Layout layout;
    const auto inspect = [&](const std::filesystem::path& file) {
        if (++tried > mostFilesTried) {
            return false;
        }
        CountedRows rows;
        FramesOrText reader(inputNameOf(file), choice, Medium::File, rows);
        readFile(file, reader, [&] { return reader.layout() != nullptr; });
        layout = *reader.layout();
        return false;
    };
    forUsableFiles(input, inspect, [](const std::string& /*cause*/) {});
    return layout;
}

} // namespace tidemark
