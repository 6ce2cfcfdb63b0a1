#pragma once

#include <QStringList>

#include <string>

namespace tidemark {

/// Writes CSV cell by cell. A row ends when it has a cell for each column.
class CsvTable {
public:
    explicit CsvTable(const QStringList& columns);

    /// Escapes the text so that a spreadsheet does not take it for a formula.
    CsvTable& text(const QString& text);
    /// Writes the shortest form, as a float32 if that loses nothing. NaN gives an empty cell.
    CsvTable& number(double number);
    /// Writes every digit. NaN gives an empty cell.
    CsvTable& reading(double reading);
    /// Writes Unix seconds as ISO 8601, to the microsecond.
    CsvTable& time(double key);

    QByteArray bytes() const { return QByteArray::fromStdString(m_text); }

private:
    CsvTable& endCell();

    qsizetype m_columns;
    qsizetype m_cells = 0;
    std::string m_text;
};

} // namespace tidemark
