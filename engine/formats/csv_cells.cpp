#include "csv_cells.h"

#include "cell_text.h"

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

bool CsvCells::parse(std::string_view text)
{
    const auto onCell = [](void* data, std::size_t size, void* self) {
        CsvCells& row = *static_cast<CsvCells*>(self);
        if (row.m_count == row.m_cells.size()) {
            row.m_cells.emplace_back();
        }
        row.m_cells[row.m_count++] = trimmed({static_cast<const char*>(data), size});
    };
    const auto onRowEnd = [](int /*terminator*/, void* self) { static_cast<CsvCells*>(self)->m_open = false; };
    return csv_parse(m_parser.get(), text.data(), text.size(), onCell, onRowEnd, this) == text.size();
}

CsvCells::Outcome CsvCells::addLine(std::string_view line)
{
    // libcsv's buffer grows by a fixed step, which would copy a long cell over and over.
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
