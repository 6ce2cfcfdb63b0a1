#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tidemark {

inline constexpr std::size_t maxLineBytes = std::size_t{16} << 20;

/// Turns bytes, cut anywhere, into UTF-8 lines. Lines end in LF, CRLF or CR.
class LineSplitter {
public:
    /// A line that is too long is returned as nullopt as soon as it passes the limit. The rest of it is discarded.
    using Line = std::optional<std::string_view>;

    /// The encoding is that of a text without a byte-order mark, and is empty for UTF-8.
    explicit LineSplitter(std::string encoding = {});
    LineSplitter(const LineSplitter&) = delete;
    LineSplitter& operator=(const LineSplitter&) = delete;
    ~LineSplitter();

    /// The lines that these bytes complete, valid until the next call.
    std::span<const Line> feed(std::string_view bytes);
    /// The last line, if it had no ending.
    std::span<const Line> finish();
    /// What has come of an unfinished line, if that is half of the limit or more.
    std::string_view longStart() const
    {
        return m_text.size() - m_lineStart < maxLineBytes / 2 ? std::string_view()
                                                              : std::string_view(m_text).substr(m_lineStart);
    }
    /// The line will be returned without that start, which no longer counts towards the limit.
    void dropLongStart() { m_lineStart = m_text.size(); }
    /// Frees the lines returned last, so that a silent stream holds little memory.
    void dropLines();

    std::size_t heldBytes() const { return m_text.capacity(); }

private:
    struct Codec;

    void append(std::string_view bytes);

    std::string m_encoding;
    std::unique_ptr<Codec> m_codec;
    std::string m_text;
    /// Where the unfinished line starts in m_text.
    std::size_t m_lineStart = 0;
    std::vector<Line> m_lines;
    bool m_afterReturn = false;
    bool m_discarding = false;
};

/// Decodes a whole text as a LineSplitter does. Every line of the result ends in LF.
std::string decodeText(std::string_view bytes);
/// Decodes the bytes, and leaves line endings as they are.
std::string decodeTextAs(std::string_view bytes, const char* encoding);

/// Returns the name without spaces around it. Throws std::invalid_argument if no encoding has it.
std::string checkedEncoding(std::string_view name);

} // namespace tidemark
