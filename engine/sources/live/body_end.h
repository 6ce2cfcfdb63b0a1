#pragma once

#include "engine/core/clock.h"

#include <optional>
#include <string>

namespace tidemark {

/// Watches a document as it arrives, to judge whether it is whole where HTTP cannot tell.
class BodyEnd {
public:
    /// How a document ends that may have been cut in the middle of a value.
    struct Shape {
        /// For a binary document, its bytes.
        std::size_t lines = 0;
        /// For a binary document, empty.
        std::string lastLine;

        /// Whether two replies end in the same cell of the same line, and neither last line is a part of the other.
        bool resembles(const Shape& other) const;
        bool operator==(const Shape&) const = default;
    };

    void append(std::string_view bytes);

    /// Empty if a cut could not change a value: the text ends with a line ending or a bracket of JSON, or is
    /// compressed.
    std::optional<Shape> openEnd() const;
    /// The last bytes.
    const std::string& tail() const { return m_tail; }
    /// Where the last line starts.
    std::size_t wholeLinesBytes() const { return m_wholeLinesBytes; }
    std::size_t bytes() const { return m_bytes; }
    /// The same for two documents with the same bytes.
    std::uint32_t checksum() const { return m_checksum; }

private:
    std::string m_start;
    std::string m_tail;
    std::size_t m_bytes = 0;
    std::size_t m_wholeLinesBytes = 0;
    std::size_t m_lines = 0;
    std::uint32_t m_checksum = 0;
    bool m_binary = false;
};

/// A server also hands out a file that is still being written, so a last line without its ending is judged by the polls
/// before it.
class LastLineWatch {
public:
    /// Call it once for each poll that brings a document.
    bool isHalfWritten(const BodyEnd& end, Instant now);

private:
    /// The end of the last version that ended its lines, for as long as the writer is taken to do so.
    std::optional<std::string> m_endedTail;
    /// How many polls in a row have ended in mid-line, and since when.
    int m_openPolls = 0;
    Instant m_openSince;
    std::optional<std::uint32_t> m_checksum;
    /// Whether a writer that buffers its output could have left the last version, and the different one before it.
    bool m_lastFitsBuffering = false;
    bool m_earlierFitsBuffering = false;
};

} // namespace tidemark
