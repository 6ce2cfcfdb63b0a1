#pragma once

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/reading_options.h"
#include "engine/formats/wire/frames_or_text.h"

#include <QTest>

#include <fmt/format.h>

namespace tidemark::test {

/// Writes each row as "station@seconds readings", and each bad row as "!line".
class RecordTranscript final : public RowSink {
public:
    void row(const Row& row) override
    {
        const std::string time =
            row.time ? fmt::format("@{}", std::chrono::duration<double>(row.time->time_since_epoch()).count()) : "";
        m_all << QString::fromStdString(
            fmt::format("{}{} {}", row.station, time, fmt::join(row.readings.values(), ",")));
        location = row.location.place;
        units << (row.units.empty() ? "" : QString::fromStdString(std::string(row.units.front().symbol())));
    }
    void badRow(std::size_t line, std::string_view cause) override
    {
        m_all << QString("!%1").arg(line);
        lastCause = QString::fromUtf8(QByteArrayView(cause));
    }

    QString text() const { return m_all.join('|'); }

    std::optional<Location> location;
    QStringList units;
    QString lastCause;

private:
    QStringList m_all;
};

/// Reads options such as "value=a&where=b=c".
inline ColumnChoice choiceOf(std::string_view options)
{
    std::vector<std::pair<std::string, std::string>> settings;
    for (const std::string& option : splitList(options, '&')) {
        const std::size_t mark = option.find('=');
        settings.emplace_back(option.substr(0, mark), mark == std::string::npos ? "" : option.substr(mark + 1));
    }
    return withSettings({}, settings);
}

/// Turns ' into ", which keeps JSON legible in a test.
inline std::string withQuotes(std::string text)
{
    std::ranges::replace(text, '\'', '"');
    return text;
}

/// The transcript, or "error: " and the message.
inline QString readText(std::string_view text, std::string_view options, Medium medium = Medium::File,
                        std::size_t pieceBytes = 1 << 17)
{
    RecordTranscript rows;
    FramesOrText reader("f", choiceOf(options), medium, rows);
    try {
        for (std::size_t at = 0; at < text.size(); at += pieceBytes) {
            reader.feed(text.substr(at, pieceBytes));
        }
        reader.finish();
    } catch (const InputError& error) {
        return QString("error: ") + error.what();
    }
    return rows.text();
}

inline void addRecordColumns()
{
    QTest::addColumn<QByteArray>("text");
    QTest::addColumn<QByteArray>("options");
    QTest::addColumn<QString>("expected");
}

/// `expected` is the transcript, or "error: " and a part of the message.
inline void addRecords(const char* name, const std::string& text, const char* options, const char* expected)
{
    QTest::newRow(name) << QByteArray::fromStdString(withQuotes(text)) << QByteArray(options)
                        << QString::fromStdString(withQuotes(expected));
}

inline void checkRecords(Medium medium, std::size_t pieceBytes = 1 << 17)
{
    QFETCH(const QByteArray, text);
    QFETCH(const QByteArray, options);
    QFETCH(const QString, expected);
    const QString found = readText(text.toStdString(), options.toStdString(), medium, pieceBytes);
    if (!expected.startsWith("error: ") || !found.startsWith("error: ") || !found.contains(expected.mid(7))) {
        QCOMPARE(found, expected);
    }
}

} // namespace tidemark::test
