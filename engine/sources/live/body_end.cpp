#include "engine/sources/live/body_end.h"

#include "engine/core/text.h"
#include "engine/formats/format_list.h"
#include "engine/formats/packed/compression.h"
#include "engine/formats/text/line_parts.h"

#include <zlib.h>

#include <algorithm>
#include <utility>

namespace tidemark {

bool BodyEnd::Shape::resembles(const Shape& other) const
{
    const bool oneIsCut =
        lastLine != other.lastLine && (lastLine.starts_with(other.lastLine) || other.lastLine.starts_with(lastLine));
    return lines == other.lines && separatorsIn(lastLine) == separatorsIn(other.lastLine) && !oneIsCut;
}

void BodyEnd::append(std::string_view bytes)
{
    constexpr std::size_t tailBytes = 1 << 16;
    constexpr std::size_t signatureBytes = 16;
    m_start += bytes.substr(0, signatureBytes - m_start.size());
    if (const std::size_t end = bytes.find_last_of("\r\n"); end != std::string_view::npos) {
        m_wholeLinesBytes = m_bytes + end + 1;
    }
    m_bytes += bytes.size();
    m_lines += std::ranges::count(bytes, '\n');
    m_binary = m_binary || isBinary(bytes);
    if (!bytes.empty()) { // A null pointer would start the checksum again.
        m_checksum =
            static_cast<std::uint32_t>(crc32_z(m_checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
    }
    m_tail += bytes;
    m_tail.erase(0, m_tail.size() - std::min(m_tail.size(), tailBytes));
}

std::optional<BodyEnd::Shape> BodyEnd::openEnd() const
{
    if (compressionOfSignature(m_start) != nullptr) {
        return std::nullopt;
    }
    if (m_binary) {
        return Shape{m_bytes, {}};
    }
    const std::string_view line = trimmed(std::string_view(m_tail).substr(m_tail.find_last_of("\r\n") + 1));
    if (line.empty() || line.ends_with('}') || line.ends_with(']')) {
        return std::nullopt;
    }
    return Shape{m_lines, std::string(line)};
}

bool LastLineWatch::isHalfWritten(const BodyEnd& end, Instant now)
{
    const std::optional<BodyEnd::Shape> open = end.openEnd();
    const bool blocks = isWholeBlocks(end.bytes());
    if (std::exchange(m_checksum, end.checksum()) != end.checksum()) {
        m_earlierFitsBuffering = std::exchange(m_lastFitsBuffering, blocks || !open);
    }
    if (!open) {
        m_endedTail = '\n' + end.tail();
        m_openPolls = 0;
        return false;
    }
    if (open->lastLine.empty() || open->lines == 0) {
        return false;
    }
    m_openSince = m_openPolls++ == 0 ? now : m_openSince;
    const auto had = [&](std::string_view ending) {
        return m_endedTail && m_endedTail->find('\n' + open->lastLine + std::string(ending)) != std::string::npos;
    };
    const bool startsKnownLine = had("") && !had("\n") && !had("\r");
    // Weaker signs only delay the line, since the document may simply be written that way.
    const bool isRecent = m_openPolls <= (m_endedTail ? 10 : 3) || now - m_openSince < std::chrono::seconds(1);
    if (startsKnownLine || (blocks && m_earlierFitsBuffering) || (isRecent && (blocks || m_endedTail))) {
        return true;
    }
    m_endedTail.reset();
    return false;
}

} // namespace tidemark
