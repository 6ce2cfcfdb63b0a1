#include "engine/formats/text/csv_cells.h"

#include "engine/core/text.h"

#include <csv.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

namespace tidemark {
namespace {

/// Returns a word with the top bit set in each byte that matches. Cells are too short to be worth a call of memchr.
std::uint64_t findInEightBytes(const char* bytes, char wanted)
{
    static_assert(std::endian::native == std::endian::little);
    constexpr std::uint64_t eachByte = 0x0101'0101'0101'0101;
    constexpr std::uint64_t lowBits = 0x7f * eachByte;
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    const std::uint64_t difference = word ^ (static_cast<unsigned char>(wanted) * eachByte);
    return ~(((difference & lowBits) + lowBits) | difference | lowBits);
}

} // namespace

CsvCells::CsvCells(char separator) : m_parser(std::make_unique<csv_parser>()), m_separator(separator)
{
    csv_init(m_parser.get(), CSV_REPALL_NL);
    csv_set_delim(m_parser.get(), separator);
}

CsvCells::~CsvCells()
{
    csv_free(m_parser.get());
}

/// This and the next are much faster than libcsv, which gets the other rows.
[[gnu::flatten]] void CsvCells::splitPlain(std::string_view line)
{
    const char* start = line.begin();
    const auto endCell = [&](const char* end) {
        const std::string_view cell = trimmed({start, end});
        m_cells.emplace_back(cell.begin(), cell.size());
        start = end;
    };
    const char* at = line.begin();
    for (; line.end() - at >= 8; at += 8) {
        for (std::uint64_t found = findInEightBytes(at, m_separator); found != 0; found &= found - 1) {
            endCell(at + std::countr_zero(found) / 8);
            ++start;
        }
    }
    for (; at != line.end(); ++at) {
        if (*at == m_separator) {
            endCell(at);
            ++start;
        }
    }
    endCell(line.end());
}

/// Returns false unless each quote in the line is the first or last character of a cell that has two.
bool CsvCells::splitSimplyQuoted(std::string_view line)
{
    for (std::size_t opening = line.find('"'); opening != std::string_view::npos; opening = line.find('"')) {
        const std::size_t closing = line.find('"', opening + 1);
        if (closing == std::string_view::npos || (opening > 0 && line[opening - 1] != m_separator) ||
            (closing + 1 < line.size() && line[closing + 1] != m_separator)) {
            return false;
        }
        if (opening > 0) {
            splitPlain(line.substr(0, opening - 1));
        }
        m_cells.push_back(trimmed(line.substr(opening + 1, closing - opening - 1)));
        if (closing + 1 == line.size()) {
            return true;
        }
        line.remove_prefix(closing + 2);
    }
    splitPlain(line);
    return true;
}

void CsvCells::splitWords(std::string_view line)
{
    const auto isBlank = [](char c) { return c == ' ' || c == '\t'; };
    for (const char* at = line.begin(); (at = std::find_if_not(at, line.end(), isBlank)) != line.end();) {
        const char* const closing = *at == '"' ? std::find(at + 1, line.end(), '"') : line.end();
        const char* const end = closing != line.end() ? closing + 1 : std::find_if(at, line.end(), isBlank);
        m_cells.push_back(
            trimmed(closing != line.end() ? std::string_view(at + 1, closing) : std::string_view(at, end)));
        at = end;
    }
}

void CsvCells::joinWithNext(std::size_t cell)
{
    const auto next = m_cells.begin() + static_cast<std::ptrdiff_t>(cell) + 1;
    m_cells[cell] = m_texts.emplace_front(m_cells[cell]).append(" ").append(*next);
    m_cells.erase(next);
}

bool CsvCells::parse(std::string_view text)
{
    const auto onCell = [](void* data, std::size_t size, void* splitter) {
        CsvCells& self = *static_cast<CsvCells*>(splitter);
        self.m_cells.emplace_back(self.m_texts.emplace_front(trimmed({static_cast<const char*>(data), size})));
    };
    const auto onRowEnd = [](int /*terminator*/, void* self) { static_cast<CsvCells*>(self)->m_open = false; };
    return csv_parse(m_parser.get(), text.data(), text.size(), onCell, onRowEnd, this) == text.size();
}

CsvCells::Outcome CsvCells::addLine(std::string_view line)
{
    if (m_open) {
        return addQuotedLine(line);
    }
    m_cells.clear();
    m_texts.clear();
    if (m_separator == ' ') {
        splitWords(line);
    } else if (line.find('"') == std::string_view::npos) {
        splitPlain(line);
    } else if (!splitSimplyQuoted(line)) {
        m_cells.clear();
        return addQuotedLine(line);
    }
    return Outcome::Complete;
}

CsvCells::Outcome CsvCells::addQuotedLine(std::string_view line)
{
    // libcsv's buffer grows by a fixed amount, which would copy a long cell over and over.
    csv_set_blk_size(m_parser.get(), std::max(line.size() + 1, csv_get_buffer_size(m_parser.get())));
    csv_set_opts(m_parser.get(), m_open ? CSV_REPALL_NL | CSV_STRICT : CSV_REPALL_NL);
    m_open = true;
    if (!parse(line) || !parse("\n")) {
        reset();
        return Outcome::Broken;
    }
    return m_open ? Outcome::Open : Outcome::Complete;
}

void CsvCells::reset()
{
    csv_fini(m_parser.get(), nullptr, nullptr, nullptr);
    m_open = false;
}

void appendCsvText(std::string& out, std::string_view text)
{
    const bool formula = trimmed(text).find_first_of("=+-@\r") == 0 && !parseNumber(text);
    const bool quote = formula || text.find_first_of(",;\"\t\n\r") != std::string_view::npos;
    if (!quote) {
        out += text;
        return;
    }
    const std::string cell = (formula ? "'" : "") + std::string(text);
    const std::size_t start = out.size();
    out.resize(start + csv_write(nullptr, 0, cell.data(), cell.size()));
    csv_write(&out[start], out.size() - start, cell.data(), cell.size());
}

} // namespace tidemark
