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

/// The lane whose place is a time: the rotated files that were last written by then need not be read.
Lane rotationsLaneOf(std::uint32_t input);
Time lastWriteOf(const GrowingFile& file);
/// When the newest of the path's rotated files was last written, or the least time if there is none.
Time lastRotationOf(const std::filesystem::path& path);

struct ResumedFiles {
    /// In the order in which they are to be read.
    std::deque<FollowedFile> files;
    /// The lanes that have ended.
    std::vector<Lane> ended;
    /// Whether there may have been rows that can no longer be read.
    bool mayHaveLost = false;
    std::uint32_t nextPart = 0;
};

/// Finds the files that an earlier run was reading, by their contents, and those that have had the path since. It
/// leaves out a new file that has the path now.
ResumedFiles findResumedFiles(const std::filesystem::path& path, const Resumption& resumption);

} // namespace tidemark
