#pragma once

#include "engine/formats/packed/unpacking.h"
#include "engine/formats/row_reader.h"
#include "engine/net/waiting.h"

#include <filesystem>
#include <functional>

namespace tidemark {

/// Returns whether to go on.
using VisitFile = std::function<bool(const std::filesystem::path&)>;

/// Visits the file itself, or the files in the folder and below it, by name and without hidden ones.
/// False if a visit ended it early. Throws InputError.
bool forEachFile(const std::filesystem::path& input, const VisitFile& visit);

/// A file on the disk, or a member of an archive.
struct DataFile {
    /// For a member, the archive's path with the member's below it. It only names the file then.
    std::filesystem::path path;
    /// The bytes that it takes on the disk, or its share of the archive's.
    double bytes = 0;
    /// Null for a file on the disk. For a member, it is valid during the visit.
    OpenBytes open = nullptr;
    /// For a member, that of its archive.
    std::shared_ptr<UnpackLimit> limit = nullptr;

    std::shared_ptr<UnpackLimit> limitOrNew() const
    {
        return limit ? limit : std::make_shared<UnpackLimit>(static_cast<std::uint64_t>(bytes));
    }
};

using VisitDataFile = std::function<bool(const DataFile&)>;

/// To go by name, a tar file has to be unpacked twice. Going as stored is for those who want only its start.
enum class MemberOrder { ByName, AsStored };

/// Like forEachFile(), and it takes zip and tar files for folders.
bool forEachDataFile(const std::filesystem::path& input, const VisitDataFile& visit, MemberOrder order,
                     const StopCheck& stop);

/// 0 if the size is not known.
double bytesOf(const std::filesystem::path& file);
/// The bytes that hold any signature. Empty for anything but a regular file, since looking at a pipe or a device would
/// consume them.
std::string startOfFile(const std::filesystem::path& file);

/// Whether the name ends in ".gz", ".zip" or the like.
bool hasPackedName(const std::filesystem::path& file);
/// The file's name without such an ending and its extension: the station of rows that name none.
std::string inputNameOf(const std::filesystem::path& file);

/// Runs `read`, and puts the input's name in front of the message of any InputError that it throws.
void withInputName(const std::string& name, const std::function<void()>& read);

/// Throws BadRow for a row that breaks one of the limits on updates, or has a name that cannot be used.
void checkRow(const Row& row);

} // namespace tidemark
