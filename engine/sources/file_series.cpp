#include "engine/sources/file_series.h"

#include "engine/core/input_error.h"
#include "engine/formats/wire/frames_or_text.h"
#include "engine/sources/files/file_names.h"

#include <algorithm>
#include <fstream>
#include <map>

namespace tidemark {
namespace {

struct UnnamedRowTimes final : RowSink {
    void row(const Row& row) override
    {
        if (!row.named && row.time) {
            times.push_back(*row.time);
        }
    }

    void badRow(std::size_t /*line*/, std::string_view /*cause*/) override {}

    std::vector<Time> times;
};

/// The times of the first and last rows that name no station.
std::vector<Time> timesAtEnds(const std::string& path, const ColumnChoice& choice)
{
    constexpr std::streamsize endBytes = 32 << 10;
    std::error_code notRegular;
    const auto size = static_cast<std::streamsize>(std::filesystem::file_size(path, notRegular));
    if (notRegular) {
        return {};
    }
    std::ifstream file(path, std::ios::binary);
    const auto readAt = [&](std::streamsize offset) {
        std::string bytes(endBytes, '\0');
        file.seekg(offset);
        bytes.resize(file.rdbuf()->sgetn(bytes.data(), endBytes));
        return bytes;
    };
    UnnamedRowTimes rows;
    FramesOrText reader("file", choice, Medium::Link, rows);
    try {
        reader.feed(readAt(0));
        if (size > 2 * endBytes) {
            reader.spoil("the middle is left out");
        }
        reader.feed(readAt(std::max(endBytes, size - endBytes)));
        reader.stop();
    } catch (const InputError&) { // Its source will say why.
        return {};
    }
    return rows.times;
}

} // namespace

std::vector<FileSeries> findSeries(const std::vector<std::string>& paths, const ColumnChoice& choice)
{
    if (paths.size() < 2) {
        return {};
    }
    FileNames names;
    std::multimap<Time, std::pair<std::size_t, std::string>> byLastTime;
    for (const std::string& path : paths) {
        if (const std::vector<Time> times = timesAtEnds(path, choice); !times.empty()) {
            const std::size_t file = names.add(path);
            std::ranges::for_each(times, [&](Time time) { names.cover(file, time); });
            byLastTime.insert({std::ranges::max(times), {file, path}});
        }
    }
    names.settle();
    std::map<std::string, std::vector<std::string>> byStation;
    for (const auto& [last, file] : byLastTime) {
        byStation[names.nameOf(file.first)].push_back(file.second);
    }
    std::vector<FileSeries> series;
    for (auto& [station, own] : byStation) {
        if (own.size() > 1) {
            series.push_back({station, std::move(own)});
        }
    }
    return series;
}

} // namespace tidemark
