#include "engine/formats/text/csv_cells.h"

#include "engine/core/text.h"

#include <csv.h>

#include <algorithm>

namespace tidemark {

CsvCells::CsvCells(char separator) : m_parser(std::make_unique<csv_parser>())
{
    csv_init(m_parser.get(), CSV_REPALL_NL);
    csv_set_delim(m_parser.get(), separator);
}

CsvCells::~CsvCells()
{
    csv_free(m_parser.get());
}

void CsvCells::addCell(std::string_view text)
{
    if (m_count == m_cells.size()) {
        m_cells.emplace_back();
    }
    std::string& cell = m_cells[m_count++];
    text = trimmed(text);
    if (cell.size() < text.size()) { // A column's cells are mostly of one length, and this is quicker than assigning.
        cell.resize(text.size());
    }
    cell.erase(text.size());
    std::ranges::copy(text, cell.begin());
}

/// This is much faster than libcsv, which is used only for rows that have quotes.
void CsvCells::splitPlain(std::string_view line)
{
    const auto separator = static_cast<char>(csv_get_delim(m_parser.get()));
    m_count = 0;
    for (std::size_t end = line.find(separator); end != std::string_view::npos; end = line.find(separator)) {
        addCell(line.substr(0, end));
        line.remove_prefix(end + 1);
    }
    addCell(line);
}

void CsvCells::splitWords(std::string_view line)
{
    m_count = 0;
    const auto isBlank = [](char c) { return c == ' ' || c == '\t'; };
    for (const char* at = line.begin(); (at = std::find_if_not(at, line.end(), isBlank)) != line.end();) {
        const char* const closing = *at == '"' ? std::find(at + 1, line.end(), '"') : line.end();
        const char* const end = closing != line.end() ? closing + 1 : std::find_if(at, line.end(), isBlank);
        addCell(closing != line.end() ? std::string_view(at + 1, closing) : std::string_view(at, end));
        at = end;
    }
}

void CsvCells::joinWithNext(std::size_t cell)
{
    const auto next = m_cells.begin() + static_cast<std::ptrdiff_t>(cell) + 1;
    m_cells[cell].append(" ").append(*next);
    std::rotate(next, next + 1, m_cells.end());
    --m_count;
}

bool CsvCells::parse(std::string_view text)
{
    const auto onCell = [](void* data, std::size_t size, void* self) {
        static_cast<CsvCells*>(self)->addCell({static_cast<const char*>(data), size});
    };
    const auto onRowEnd = [](int /*terminator*/, void* self) { static_cast<CsvCells*>(self)->m_open = false; };
    return csv_parse(m_parser.get(), text.data(), text.size(), onCell, onRowEnd, this) == text.size();
}

CsvCells::Outcome CsvCells::addLine(std::string_view line)
{
    if (csv_get_delim(m_parser.get()) == ' ') {
        splitWords(line);
        return Outcome::Complete;
    }
    if (!m_open && line.find('"') == std::string_view::npos) {
        splitPlain(line);
        return Outcome::Complete;
    }
    // libcsv's buffer grows by a fixed amount, which would copy a long cell over and over.
    csv_set_blk_size(m_parser.get(), std::max(line.size() + 1, csv_get_buffer_size(m_parser.get())));
    csv_set_opts(m_parser.get(), m_open ? CSV_REPALL_NL | CSV_STRICT : CSV_REPALL_NL);
    if (!m_open) {
        m_count = 0;
    }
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
