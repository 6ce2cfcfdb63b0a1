#include "engine/formats/text/line_splitter.h"

#include "engine/core/text.h"

#include <QStringConverter>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace tidemark {

struct LineSplitter::Codec {
    QStringDecoder decode;
    QStringEncoder encode{QStringConverter::Utf8};
};

LineSplitter::LineSplitter(std::string encoding) : m_encoding(std::move(encoding)) {}

LineSplitter::~LineSplitter() = default;

void LineSplitter::append(std::string_view bytes)
{
    const QByteArrayView raw(bytes.data(), static_cast<qsizetype>(bytes.size()));
    if (!m_codec) {
        const std::optional<QStringConverter::Encoding> marked = QStringConverter::encodingForData(raw);
        m_codec = std::make_unique<Codec>(marked || m_encoding.empty()
                                              ? QStringDecoder(marked.value_or(QStringConverter::Utf8))
                                              : QStringDecoder(m_encoding.c_str()));
    }
    const QString decoded = m_codec->decode(raw);
    const QByteArray encoded = m_codec->encode(decoded);

    for (std::string_view text(encoded.data(), encoded.size()); !text.empty();) {
        if (std::exchange(m_afterReturn, false) && text.front() == '\n') {
            text.remove_prefix(1);
        }
        const std::size_t end = text.find('\r');
        m_text += text.substr(0, end);
        if (end == std::string_view::npos) {
            break;
        }
        m_text += '\n';
        m_afterReturn = true;
        text.remove_prefix(end + 1);
    }
}

std::span<const LineSplitter::Line> LineSplitter::feed(std::string_view bytes)
{
    m_lines.clear();
    m_text.erase(0, std::exchange(m_lineStart, 0));
    const std::size_t searched = m_text.size();
    append(bytes);

    const std::string_view text = m_text;
    for (std::size_t end = text.find('\n', searched); end != std::string_view::npos; end = text.find('\n', end + 1)) {
        const std::string_view line = text.substr(m_lineStart, end - m_lineStart);
        if (!std::exchange(m_discarding, false)) {
            line.size() > maxLineBytes ? m_lines.emplace_back() : m_lines.emplace_back(line);
        }
        m_lineStart = end + 1;
    }
    if (!m_discarding && text.size() - m_lineStart > maxLineBytes) {
        m_lines.emplace_back();
        m_discarding = true;
    }
    if (m_discarding) {
        m_lineStart = text.size();
    }
    return m_lines;
}

void LineSplitter::dropLines()
{
    constexpr std::size_t worthKeeping = std::size_t{16} << 10;
    m_text.erase(0, std::exchange(m_lineStart, 0));
    if (m_text.capacity() > 4 * m_text.size() + worthKeeping) {
        m_text.shrink_to_fit();
        m_lines = std::vector<Line>();
    }
}

std::span<const LineSplitter::Line> LineSplitter::finish()
{
    m_lines.clear();
    if (m_lineStart < m_text.size()) {
        m_lines.emplace_back(std::string_view(m_text).substr(std::exchange(m_lineStart, m_text.size())));
    }
    return m_lines;
}

std::string decodeText(std::string_view bytes)
{
    LineSplitter splitter;
    std::string text;
    const auto append = [&text](const LineSplitter::Line& line) { text.append(line.value_or("")) += '\n'; };
    std::ranges::for_each(splitter.feed(bytes), append);
    std::ranges::for_each(splitter.finish(), append);
    return text;
}

std::string decodeTextAs(std::string_view bytes, const char* encoding)
{
    return QString(QStringDecoder(encoding).decode(QByteArrayView(bytes))).toStdString();
}

std::string checkedEncoding(std::string_view name)
{
    std::string plain(trimmed(name));
    if (!QStringDecoder(plain.c_str()).isValid()) {
        throw std::invalid_argument(inQuotes(name) + " is not an encoding, such as windows-1252, latin1 or shift_jis");
    }
    return plain;
}

} // namespace tidemark
