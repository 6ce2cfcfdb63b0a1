#include "ui/models/csv_table.h"

#include "engine/core/time.h"
#include "engine/formats/text/csv_cells.h"

#include <fmt/format.h>

#include <cmath>

namespace tidemark {

CsvTable::CsvTable(const QStringList& columns) : m_columns(columns.size())
{
    for (const QString& column : columns) {
        text(column);
    }
}

CsvTable& CsvTable::text(const QString& text)
{
    appendCsvText(m_text, text.toStdString());
    return endCell();
}

CsvTable& CsvTable::number(double number)
{
    if (const auto single = static_cast<float>(number); single == number) {
        m_text += fmt::format("{}", single);
    } else if (!std::isnan(number)) {
        m_text += fmt::format("{:.12g}", number);
    }
    return endCell();
}

CsvTable& CsvTable::reading(double reading)
{
    m_text += std::isnan(reading) ? "" : fmt::to_string(reading);
    return endCell();
}

CsvTable& CsvTable::time(double key)
{
    appendTime(m_text, Time(std::chrono::microseconds(std::llround(key * 1e6))));
    return endCell();
}

CsvTable& CsvTable::endCell()
{
    m_text += ++m_cells % m_columns == 0 ? '\n' : ',';
    return *this;
}

} // namespace tidemark
