#pragma once

#include "tests/engine/formats/record_transcript.h"

namespace tidemark::test {

/// As "station:variable[group]@seconds readings (latitude longitude)", without the parts that it lacks.
inline QString seriesText(const SeriesName& series, std::optional<Time> time, Readings readings,
                          std::optional<Location> location)
{
    const auto seconds = std::chrono::duration<double>(time.value_or(Time()).time_since_epoch());
    return QString::fromStdString(
        fmt::format("{}{}{}{}{} {}{}", series.station, series.variable.empty() ? "" : ":", series.variable,
                    series.group ? fmt::format("[{}]", *series.group) : "",
                    time ? fmt::format("@{}", seconds.count()) : "", fmt::join(readings.values(), ","),
                    location ? fmt::format(" ({} {})", location->latitude, location->longitude) : ""));
}

/// The texts of one variable, as they are in a run that reads it alone.
inline QStringList onlyOf(const QString& variable, const QStringList& texts)
{
    const QRegularExpression name(':' + QRegularExpression::escape(variable) + "(?=[[@ ])");
    return texts.filter(name).replaceInStrings(name, "");
}

/// As "name=unit,name=unit".
inline QString variablesText(const Layout& layout)
{
    QStringList texts;
    for (const Variable& variable : layout.variables) {
        texts << QString::fromStdString(variable.name + '=' + variable.unit);
    }
    return texts.join(',');
}

/// Writes each row as seriesText() does, and each bad row as "!line".
class SeriesTranscript final : public RowSink {
public:
    void row(const Row& row) override
    {
        all << seriesText(row.series(), row.time, row.readings, row.location.place);
        if (row.readings.empty() || row.readings.anyFinite()) {
            updates << all.back() + (row.units.empty()
                                         ? ""
                                         : " " + QString::fromUtf8(QByteArrayView(row.units.front().symbol())));
        }
    }
    void badRow(std::size_t line, std::string_view cause) override
    {
        all << QString("!%1").arg(line);
        lastCause = QString::fromUtf8(QByteArrayView(cause));
    }

    /// Reads a whole input. If that fails, `all` is only "error: " and the message.
    void read(std::string_view bytes, std::string_view options, Medium medium = Medium::File,
              std::size_t pieceBytes = 1 << 17)
    {
        FramesOrText reader("f", choiceOf(options), medium, *this);
        try {
            for (std::size_t at = 0; at < bytes.size(); at += pieceBytes) {
                reader.feed(bytes.substr(at, pieceBytes));
                variables = reader.layout() != nullptr ? variablesText(*reader.layout()) : "";
            }
            reader.finish();
            variables = reader.layout() != nullptr ? variablesText(*reader.layout()) : variables;
        } catch (const InputError& error) {
            all = {QString("error: ") + error.what()};
        }
    }

    QString text() const { return all.join('|'); }

    QStringList all;
    /// The rows that are updates, each with its unit.
    QStringList updates;
    QString lastCause;
    QString variables;
};

} // namespace tidemark::test
