#include "engine/sources/files/data_files.h"

#include "engine/core/batch.h"
#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/format_list.h"
#include "engine/formats/name_check.h"
#include "engine/formats/packed/compression.h"
#include "engine/formats/variables.h"
#include "engine/sources/files/archive_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace tidemark {

namespace fs = std::filesystem;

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
        if (entry.path().filename().string().starts_with('.')) {
            return true;
        }
        if (entry.is_regular_file(unreadable)) {
            return visit(entry.path());
        }
        // Links to folders are not followed, because they can form a loop.
        return !fs::is_directory(entry.symlink_status(unreadable)) || forEachFile(entry.path(), visit);
    });
}

bool forEachDataFile(const fs::path& input, const VisitDataFile& visit, MemberOrder order, const StopCheck& stop)
{
    return forEachFile(input,
                       [&](const fs::path& file) { return forEachMember({file, bytesOf(file)}, visit, order, stop); });
}

double bytesOf(const fs::path& file)
{
    std::error_code unknown;
    const std::uintmax_t bytes = fs::file_size(file, unknown);
    return unknown ? 0 : static_cast<double>(bytes);
}

std::string startOfFile(const fs::path& file)
{
    std::error_code missing;
    if (!fs::is_regular_file(file, missing)) {
        return {};
    }
    std::string start(ByteSource::startBytes, '\0');
    std::ifstream stream(file, std::ios::binary);
    start.resize(static_cast<std::size_t>(stream.read(start.data(), std::ssize(start)).gcount()));
    return start;
}

bool hasPackedName(const fs::path& file)
{
    const std::string extension = file.extension().string();
    return compressionOfExtension(extension) != nullptr || sameName(extension, ".zip");
}

std::string inputNameOf(const fs::path& file)
{
    return plainName((hasPackedName(file) ? file.stem() : file).stem().string());
}

void withInputName(const std::string& name, const std::function<void()>& read)
{
    try {
        read();
    } catch (const SeveralVariables& error) {
        throw SeveralVariables(name + ": " + error.what(), error.columns());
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
    checkSeriesName(row.series());
    if (row.readings.size() > maxUpdateReadings) {
        throw BadRow(
            fmt::format("the update has {} readings; the limit is {}", row.readings.size(), maxUpdateReadings));
    }
}

} // namespace tidemark
