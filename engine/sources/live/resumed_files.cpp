#include "engine/sources/live/resumed_files.h"

#include <fcntl.h>

#include <algorithm>
#include <ranges>

namespace tidemark {
namespace {

struct Sibling {
    std::filesystem::path path;
    Time written;
};

/// The files whose names begin like the path's. The path's own comes first, and then the newest.
std::vector<Sibling> siblingsOf(const std::filesystem::path& path)
{
    std::vector<Sibling> siblings;
    std::error_code failure;
    for (std::filesystem::directory_iterator each(path.has_parent_path() ? path.parent_path() : ".", failure), end;
         !failure && each != end; each.increment(failure)) {
        if (struct stat file{}; each->path().filename().string().starts_with(path.stem().string()) &&
                                stat(each->path().c_str(), &file) == 0 && S_ISREG(file.st_mode)) {
            const Time written(std::chrono::seconds(file.st_mtim.tv_sec) + Duration(file.st_mtim.tv_nsec));
            siblings.push_back({each->path(), each->path().filename() == path.filename() ? Time::max() : written});
        }
    }
    // Of files that were written at the same moment, log.1 is newer than log.2.
    std::ranges::sort(siblings, [](const Sibling& a, const Sibling& b) {
        return std::tie(b.written, a.path) < std::tie(a.written, b.path);
    });
    return siblings;
}

/// Such as log.csv.1 or log.csv-20260101.
bool isRotatedName(const std::string& name, const std::string& ofPath)
{
    return name.size() > ofPath.size() + 1 && name.starts_with(ofPath) &&
           std::string_view(".-_").find(name[ofPath.size()]) != std::string_view::npos &&
           name.find_first_not_of("0123456789.-_", ofPath.size()) == std::string::npos;
}

std::optional<FollowedFile> openSibling(const Sibling& sibling, Lane lane)
{
    const int number = open(sibling.path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (number < 0) {
        return std::nullopt;
    }
    FollowedFile file(Descriptor(number, ""), lane);
    file.skipLeadingZeros();
    return file;
}

} // namespace

ResumedFiles findResumedFiles(const std::filesystem::path& path, const Resumption& resumption)
{
    const std::uint32_t input = laneInputOf(path);
    std::vector<Sibling> siblings = siblingsOf(path);
    ResumedFiles resumed;
    Time readUntil = Time::max();
    for (const auto& [lane, bookmark] : resumption.bookmarks) {
        if (lane.input != input) {
            continue;
        }
        resumed.nextPart = lane.part + 1;
        resumed.lastIsGone = true;
        readUntil = resumption.stopped;
        for (auto sibling = siblings.begin(); sibling != siblings.end(); ++sibling) {
            if (std::optional<FollowedFile> file = openSibling(*sibling, lane);
                file && file->beginsWith(bookmark.place, static_cast<std::uint32_t>(bookmark.detail))) {
                file->place.applied = bookmark.updates;
                resumed.files.push_back(*std::move(file));
                resumed.lastIsGone = false;
                readUntil = sibling->written;
                siblings.erase(sibling);
                break;
            }
        }
        if (resumed.lastIsGone) {
            resumed.gone.push_back(lane);
        }
    }

    for (const Sibling& sibling : siblings | std::views::reverse) {
        if (sibling.written >= readUntil && isRotatedName(sibling.path.filename(), path.filename())) {
            if (std::optional<FollowedFile> file = openSibling(sibling, {input, resumed.nextPart++})) {
                resumed.files.push_back(*std::move(file));
            }
        }
    }
    return resumed;
}

} // namespace tidemark
