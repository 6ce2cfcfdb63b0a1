#include "engine/sources/files/data_files.h"

#include "engine/core/batch.h"
#include "engine/core/input_error.h"
#include "engine/formats/format_list.h"
#include "engine/formats/name_check.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>

namespace tidemark {

namespace fs = std::filesystem;

namespace {

/// Reads the whole lines that the reader of a cut file still holds.
void readWhatIsLeft(RowReader& reader)
{
    try {
        reader.stop();
    } catch (const ColumnError& error) {
        throw ColumnError(std::string("the compressed file is cut short, and in what is left: ") + error.what(),
                          error.columns());
    }
    if (reader.layout() == nullptr) {
        throw NotData("the compressed file is cut short before its first whole line");
    }
}

} // namespace

bool forEachFile(const fs::path& input, const VisitFile& visit)
{
    std::vector<fs::directory_entry> entries;
    try {
        if (!fs::is_directory(input)) {
            return visit(input);
        }
        entries.assign(fs::directory_iterator(input), {});
    } catch (const fs::filesystem_error& error) {
        throw InputError(fmt::format("{}: {}", input.string(), error.code().message()));
    }
    std::ranges::sort(entries);
    return std::ranges::all_of(entries, [&](const fs::directory_entry& entry) {
        std::error_code unreadable;
        // Links to folders are not followed, because they can form a loop.
        const bool wanted = entry.is_regular_file(unreadable) || fs::is_directory(entry.symlink_status(unreadable));
        return !wanted || entry.path().filename().string().starts_with('.') || forEachFile(entry.path(), visit);
    });
}

std::string inputNameOf(const fs::path& file)
{
    return (file.extension() == ".gz" ? file.stem() : file).stem().string();
}

std::optional<std::string> readFile(const fs::path& file, RowReader& reader, const KeepReading& keepReading)
{
    std::error_code unknown; // On failure, file_size returns the largest possible size.
    const auto bytes = static_cast<double>(std::max<std::uintmax_t>(fs::file_size(file, unknown), 1));
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(file.c_str(), "rbe"), gzclose);
    if (!stream) {
        throw InputError(fmt::format("{}: {}", file.string(), std::generic_category().message(errno)));
    }
    std::optional<std::string> damage;
    withInputName(file.string(), [&] {
        constexpr unsigned chunkBytes = 128U << 10;
        const auto chunk = std::make_unique_for_overwrite<char[]>(chunkBytes);
        for (int size = 0; (size = gzread(stream.get(), chunk.get(), chunkBytes)) > 0;) {
            reader.feed({chunk.get(), static_cast<std::size_t>(size)});
            constexpr double almost = 0.999; // zlib may have read the whole file and still hold some of it.
            if (!keepReading(gzeof(stream.get()) != 0
                                 ? 1
                                 : std::min(static_cast<double>(gzoffset(stream.get())) / bytes, almost))) {
                return;
            }
        }
        int status = Z_OK;
        gzerror(stream.get(), &status);
        if (status == Z_OK) {
            reader.finish();
        } else if (status == Z_BUF_ERROR) {
            readWhatIsLeft(reader);
            damage = "the compressed file is cut short here";
        } else {
            // After a failed checksum no line of the file can be trusted.
            throw InputError(status == Z_ERRNO ? std::generic_category().message(errno)
                                               : "the compressed file is damaged");
        }
    });
    return damage;
}

void withInputName(const std::string& name, const std::function<void()>& read)
{
    try {
        read();
    } catch (const ColumnError& error) {
        throw ColumnError(name + ": " + error.what(), error.columns());
    } catch (const DateOrderError& error) {
        throw DateOrderError(name + ": " + error.what());
    } catch (const NoRoomToRead& error) {
        throw NoRoomToRead(name + ": " + error.what(), error.layout());
    } catch (const NotData& error) {
        throw NotData(name + ": " + error.what());
    } catch (const InputError& error) {
        throw InputError(name + ": " + error.what());
    }
}

void checkRow(const Row& row)
{
    checkStationName(row.station);
    if (row.readings.size() > maxUpdateReadings) {
        throw BadRow(
            fmt::format("the update has {} readings; the limit is {}", row.readings.size(), maxUpdateReadings));
    }
}

} // namespace tidemark
