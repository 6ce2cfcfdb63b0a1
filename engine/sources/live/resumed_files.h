#pragma once

#include "engine/net/growing_file.h"
#include "engine/sources/live/row_gatherer.h"

#include <deque>

namespace tidemark {

/// One of the files that have had a followed path. Its bookmark has the length and the checksum of the bytes that had
/// been read, and counts the rows from the file's start.
struct FollowedFile : GrowingFile {
    FollowedFile(Descriptor file, Lane lane) : GrowingFile(std::move(file)), place{.lane = lane, .judgesAgain = true} {}

    RowGatherer::LanePlace place;
};

struct ResumedFiles {
    /// In the order in which they are to be read.
    std::deque<FollowedFile> files;
    /// The lanes whose files are gone, and whether the last one's is.
    std::vector<Lane> gone;
    bool lastIsGone = false;
    std::uint32_t nextPart = 0;
};

/// Finds the files that an earlier run was reading, by their contents, and those that had the path since. It leaves out
/// a new file that has the path now.
ResumedFiles findResumedFiles(const std::filesystem::path& path, const Resumption& resumption);

} // namespace tidemark
