#pragma once

#include "engine/net/rotation_watch.h"
#include "engine/sources/live/byte_stream.h"
#include "engine/sources/live/resumed_files.h"

#include <deque>

namespace tidemark {

/// Reads the file at a path as it grows, and then each file that takes its place.
class FollowedPath {
public:
    /// `station` is given to rows that name none. They go through `sink` to `rows`.
    FollowedPath(std::string path, std::string station, ColumnChoice choice, LiveOutput& output, RowGatherer& rows,
                 RowSink& sink);
    FollowedPath(const FollowedPath&) = delete;
    FollowedPath& operator=(const FollowedPath&) = delete;
    ~FollowedPath();

    /// Reads what one read gives. Returns false if there is nothing more for now. Throws LinkError, after which the
    /// next call starts again.
    bool step(ReadBuffer& buffer);
    /// Passes on the rows that the parser still holds.
    void stop();
    ByteStream& stream() { return m_stream; }

private:
    class RotatedFile;

    void resume(const Resumption& resumption);
    FollowedFile newFile(Descriptor file) { return {std::move(file), {m_input, m_nextPart++}}; }
    void readFrom(FollowedFile& file);
    void markRotationsUpTo(Time written);
    void finishRotated();
    void keepFirstHead(const GrowingFile& file);
    bool readFile(ReadBuffer& buffer);
    void findNextFiles();
    void startOver(ReadBuffer& buffer);

    std::string m_path;
    std::string m_station;
    ColumnChoice m_choice;
    LiveOutput& m_output;
    RowGatherer& m_rows;
    RowSink& m_sink;
    ByteStream m_stream;
    std::optional<RotationWatch> m_watch;
    /// The one that is being read, and those that have replaced it.
    std::deque<FollowedFile> m_files;
    /// The start of the first file, whose header also holds for later ones that have none.
    std::string m_firstHead;
    std::unique_ptr<RotatedFile> m_rotated;

    /// Each file is a lane of its own.
    const std::uint32_t m_input = laneInputOf(m_path);
    std::uint32_t m_nextPart = 0;
    bool m_hasResumed = false;
    bool m_isCatchingUp = false;
    bool m_mayRepeatStore = false;
};

} // namespace tidemark
