#include "file_stream.h"

#include "data_files.h"
#include "input_error.h"
#include "station_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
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
            TextReader reader(inputNameOf(file), m_choice, rows);
            if (const std::optional<std::string> damage = readFile(file, reader, [&] { return log.stopping(); })) {
                rows.badRow(reader.linesRead() + 1, *damage);
            }
            if (info.layout.format.empty() && reader.layout() != nullptr) {
                info.layout = *reader.layout();
                for (const std::string& note : info.layout.notes) {
                    log.note(file.string() + ": " + note);
                }
            }
            return true;
        };
        forUsableFiles(m_input, load, [&](const std::string& cause) { log.skipped(cause); });

        std::deque<StoredUpdate>& updates = m_store.updates;
        if (!log.stopping() && !std::ranges::is_sorted(updates, {}, &StoredUpdate::time)) {
            std::ranges::stable_sort(updates, {}, &StoredUpdate::time);
        }
        info.totalUpdates = updates.size();
        if (!updates.empty()) {
            info.span = {updates.front().time, updates.back().time};
        }
        return info;
    }

    std::optional<Upcoming> next() override
    {
        if (m_next == m_store.updates.size()) {
            return std::nullopt;
        }
        const StoredUpdate& update = m_store.updates[m_next++];
        return Upcoming{update.time, update.station, update.count};
    }

    void read(std::span<float> readings) override
    {
        const auto first = m_store.readings.begin() + static_cast<std::ptrdiff_t>(m_store.updates[m_next - 1].offset);
        std::copy_n(first, readings.size(), readings.begin());
    }

    std::string stationName(StationId station) const override { return m_store.names[station]; }

private:
    std::string m_input;
    ColumnChoice m_choice;
    Store m_store;
    std::size_t m_next = 0;
};

class IgnoredRows final : public RowSink {
public:
    void row(const Row& /*row*/) override {}
    void badRow(std::size_t /*line*/, std::string_view /*cause*/) override {}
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
        IgnoredRows rows;
        TextReader reader(inputNameOf(file), choice, rows);
        readFile(file, reader, [&] { return reader.layout() != nullptr; });
        layout = *reader.layout();
        return false;
    };
    forUsableFiles(input, inspect, [](const std::string& /*cause*/) {});
    return layout;
}

} // namespace tidemark
