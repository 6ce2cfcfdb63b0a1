#include "ui/models/bench/bench_text.h"

#include "ui/models/bench/bench_tables.h"

#include <algorithm>

namespace tidemark {
namespace {

QString inColumns(const QList<QStringList>& rows)
{
    QList<qsizetype> widths(rows.value(0).size());
    for (const QStringList& row : rows) {
        std::ranges::transform(row, widths, widths.begin(),
                               [](const QString& cell, qsizetype width) { return std::max(cell.size(), width); });
    }
    QString text;
    for (const QStringList& row : rows) {
        text += row[0].leftJustified(widths[0]);
        for (qsizetype column = 1; column < row.size(); ++column) {
            text += row[column].rightJustified(widths[column] + 2);
        }
        text += '\n';
    }
    return text;
}

/// Uses HTML attributes, since QTextBrowser understands little CSS.
QString asHtml(const BenchTable& table)
{
    QString html = "<h3>" + table.title.toHtmlEscaped() + "</h3>\n<table cellspacing=\"0\" cellpadding=\"4\">\n";
    for (qsizetype i = 0; i < table.rows.size(); ++i) {
        html += i % 2 == 1 ? R"(<tr bgcolor="#f1f3f5">)" : "<tr>";
        for (qsizetype column = 0; column < table.rows[i].size(); ++column) {
            html +=
                QString(R"(<%1 align="%2">%3</%1>)")
                    .arg(i == 0 ? "th" : "td", column == 0 ? "left" : "right", table.rows[i][column].toHtmlEscaped());
        }
        html += "</tr>\n";
    }
    html += "</table>\n";
    for (const QString& note : table.notes) {
        html += "<p>" + note.toHtmlEscaped() + "</p>\n";
    }
    return html;
}

} // namespace

QByteArray benchText(const BenchReport& report)
{
    QString text = hardwareText(report) + '\n';
    for (const BenchTable& table : benchTables(report)) {
        text += '\n' + table.title + '\n' + inColumns(table.rows);
        for (const QString& note : table.notes) {
            text += note + '\n';
        }
    }
    return text.toUtf8();
}

QByteArray benchHtml(const BenchReport& report, const QByteArrayList& pictures, int pictureWidth)
{
    QString html = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"/><title>Tidemark benchmark</title>
<style>body { font-family: sans-serif; color: #222; background: white; } td, th { white-space: nowrap; }</style>
</head><body>
<h2>Tidemark benchmark: )" +
                   hardwareText(report).toHtmlEscaped() + "</h2>\n";
    for (const BenchTable& table : benchTables(report)) {
        html += asHtml(table);
    }
    for (const QByteArray& picture : pictures) {
        html += QString(R"(<p><img alt="A chart of the figures above" width="%1" src="data:image/png;base64,%2"/></p>)")
                    .arg(QString::number(pictureWidth), picture.toBase64()) +
                '\n';
    }
    return (html + "</body></html>\n").toUtf8();
}

} // namespace tidemark
