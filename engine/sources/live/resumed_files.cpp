#include "engine/sources/live/resumed_files.h"

#include "engine/sources/files/data_files.h"

#include <QRegularExpression>

#include <fcntl.h>

#include <algorithm>
#include <ranges>

namespace tidemark {
namespace {

struct Sibling {
    std::filesystem::path path;
    Time written;
};

Time lastWriteIn(const struct stat& file)
{
    return Time(std::chrono::seconds(file.st_mtim.tv_sec) + Duration(file.st_mtim.tv_nsec));
}

/// The files whose names begin like the path's. The path's own comes first, and then the newest.
std::vector<Sibling> siblingsOf(const std::filesystem::path& path)
{
    std::vector<Sibling> siblings;
    std::error_code failure;
    for (std::filesystem::directory_iterator each(path.has_parent_path() ? path.parent_path() : ".", failure), end;
         !failure && each != end; each.increment(failure)) {
        if (struct stat file{}; each->path().filename().string().starts_with(path.stem().string()) &&
                                stat(each->path().c_str(), &file) == 0 && S_ISREG(file.st_mode)) {
            siblings.push_back(
                {each->path(), each->path().filename() == path.filename() ? Time::max() : lastWriteIn(file)});
        }
    }
    // Of files that were written at the same moment, log.1 is newer than log.2.
    std::ranges::sort(siblings, [](const Sibling& a, const Sibling& b) {
        return std::tie(b.written, a.path) < std::tie(a.written, b.path);
    });
    return siblings;
}

/// For log.csv: log.csv.1, log.csv-20260101, log.1.csv and log-20260101.csv. But log-1.csv may be another logger's.
bool isRotationOf(const std::filesystem::path& path, const std::filesystem::path& other)
{
    const auto literal = [](const std::filesystem::path& part) { return QRegularExpression::escape(part.c_str()); };
    const QString form = "^" + literal(path.stem()) + "(" + literal(path.extension()) +
                         R"([-._][-._\d]+|(\.\d{1,3}|[-._]\d{4}-?\d\d-?\d\d[-._\d]*))" + literal(path.extension()) +
                         R"()\z)";
    return QRegularExpression(form).match(other.filename().c_str()).hasMatch();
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

/// Takes the file that the bookmark is of out of the siblings.
std::optional<FollowedFile> takeFileOf(Lane lane, const Bookmark& bookmark, std::vector<Sibling>& siblings)
{
    for (auto sibling = siblings.begin(); sibling != siblings.end(); ++sibling) {
        if (std::optional<FollowedFile> file = openSibling(*sibling, lane);
            file && file->beginsWith(bookmark.place, static_cast<std::uint32_t>(bookmark.detail))) {
            file->place.applied = bookmark.updates;
            siblings.erase(sibling);
            return file;
        }
    }
    return std::nullopt;
}

bool isOfAFile(Lane lane)
{
    return lane.part < rotationsLaneOf(lane.input).part;
}

/// The user may have renamed the file, and given the new name.
std::optional<FollowedFile> findRenamed(const Sibling& own, Lane lane, const Resumption& resumption)
{
    std::vector siblings = {own};
    for (const auto& [former, bookmark] : resumption.bookmarks | std::views::reverse) {
        if (isOfAFile(former) && std::ranges::count(resumption.formerInputs, former.input) > 0) {
            if (std::optional<FollowedFile> file = takeFileOf(lane, bookmark, siblings)) {
                return file;
            }
        }
    }
    return std::nullopt;
}

} // namespace

Lane rotationsLaneOf(std::uint32_t input)
{
    return {input, Lane::firstPlayedPart - 1};
}

Time lastWriteOf(const GrowingFile& file)
{
    return lastWriteIn(file.status());
}

Time lastRotationOf(const std::filesystem::path& path)
{
    const std::vector<Sibling> siblings = siblingsOf(path);
    const auto newest = std::ranges::find_if(siblings, [&path](const Sibling& one) {
        return isRotationOf(path, hasPackedName(one.path) ? one.path.stem() : one.path);
    });
    return newest == siblings.end() ? Time::min() : newest->written;
}

ResumedFiles findResumedFiles(const std::filesystem::path& path, const Resumption& resumption)
{
    const std::uint32_t input = laneInputOf(path);
    std::vector<Sibling> siblings = siblingsOf(path);
    ResumedFiles resumed;
    // The newest comes first, since it may begin with all of an older one.
    for (const auto& [lane, bookmark] : resumption.bookmarks | std::views::reverse) {
        if (lane.input != input || !isOfAFile(lane)) {
            continue;
        }
        const bool isNewest = resumed.nextPart == 0;
        resumed.nextPart = std::max(resumed.nextPart, lane.part + 1);
        if (std::optional<FollowedFile> file = takeFileOf(lane, bookmark, siblings)) {
            resumed.files.push_front(*std::move(file));
        } else {
            resumed.ended.push_back(lane);
            resumed.mayHaveLost = resumed.mayHaveLost || isNewest;
        }
    }
    if (resumed.nextPart == 0 && !siblings.empty() && siblings.front().written == Time::max()) {
        if (std::optional<FollowedFile> file = findRenamed(siblings.front(), {input, 0}, resumption)) {
            resumed.files.push_back(*std::move(file));
            resumed.nextPart = 1;
            return resumed;
        }
    }

    if (resumption.preambles.contains({input, ""})) { // Part 0 is the file that this header came from.
        resumed.nextPart = std::max(resumed.nextPart, 1U);
    }

    const auto rotations = resumption.bookmarks.find(rotationsLaneOf(input));
    for (const Sibling& sibling : siblings | std::views::reverse) {
        if (rotations == resumption.bookmarks.end() || sibling.written <= Time(Duration(rotations->second.place))) {
            continue;
        }
        if (hasPackedName(sibling.path)) {
            resumed.mayHaveLost = resumed.mayHaveLost || isRotationOf(path, sibling.path.stem());
        } else if (isRotationOf(path, sibling.path)) {
            std::optional<FollowedFile> file = openSibling(sibling, {input, resumed.nextPart++});
            resumed.mayHaveLost = resumed.mayHaveLost || !file;
            if (file) {
                resumed.files.push_back(*std::move(file));
            }
        }
    }
    return resumed;
}

} // namespace tidemark
