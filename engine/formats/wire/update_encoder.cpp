#include "engine/formats/wire/update_encoder.h"

#include "engine/core/terminal_text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/text/bare_parser.h"
#include "engine/formats/wire/frame.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <csv.h>
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

/// Another Tidemark reads these names, so unlike a spreadsheet's cells they get no apostrophe.
std::string bareStation(std::string_view name)
{
    const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (std::ranges::all_of(name, plain) && !startsWithShortNumber(std::string(name) + ',') &&
        (name.size() < 10 || std::isalpha(static_cast<unsigned char>(name[0])) != 0)) {
        return std::string(name);
    }
    std::string oneLine(name);
    std::ranges::replace_if(oneLine, [](unsigned char c) { return c < ' '; }, ' ');
    std::string cell(csv_write(nullptr, 0, oneLine.data(), oneLine.size()), '\0');
    csv_write(cell.data(), cell.size(), oneLine.data(), oneLine.size());
    return cell;
}

template <class Number>
void appendReadings(std::string& out, std::span<const Number> readings)
{
    for (const Number& reading : readings) {
        char text[32] = {','};
        char* const end = fmt::format_to(text + 1, FMT_COMPILE("{}"), reading);
        const char* const start = &reading == readings.data() ? text + 1 : text;
        out.append(start, end - start);
    }
}

} // namespace

std::string jsonString(std::string_view text)
{
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; })) {
        return '"' + std::string(text) + '"';
    }
    const QJsonDocument array(QJsonArray{QString::fromUtf8(QByteArrayView(text))});
    return escapeControlsInJson(array.toJson(QJsonDocument::Compact).sliced(1).chopped(1).toStdString());
}

void UpdateEncoder::append(std::string& out, StationId id, std::string_view name, std::optional<Time> time,
                           Readings readings, std::optional<Location> location)
{
    if (m_format == WireFormat::Binary || m_format == WireFormat::CheckedBinary) {
        const SeriesName series = SeriesName::unpack(name);
        appendFrame(out, series.station, time, readings, m_format == WireFormat::CheckedBinary,
                    {series.variable, unitOf(series.variable), series.group.value_or(""),
                     series.isPlain() ? std::nullopt : location});
        return;
    }
    out += lineStart(id, name);
    if (m_format == WireFormat::Csv) {
        readings.visit([&](auto all) { appendReadings(out, all); });
        out += readings.empty() ? "[]\n" : "\n";
        return;
    }
    if (time) {
        appendTime(out += R"("time":")", *time);
        out += "\",";
    }
    if (location) {
        fmt::format_to(std::back_inserter(out), FMT_COMPILE(R"("lat":{},"lon":{},)"), location->latitude,
                       location->longitude);
    }
    out += "\"values\":[";
    readings.visit([&](auto all) { appendReadings(out, all); });
    out += "]}\n";
}

void UpdateEncoder::setUnits(const std::vector<Variable>& variables)
{
    for (const Variable& variable : variables) {
        if (variable.unit != unitOf(variable.name) && variable.unit.size() <= maxNameBytes) {
            m_units[variable.name] = variable.unit;
            m_lineStarts.clear();
        }
    }
}

std::string_view UpdateEncoder::unitOf(std::string_view variable) const
{
    const auto known = m_units.find(variable);
    return known == m_units.end() ? std::string_view() : known->second;
}

/// An empty unit or group is written too, since a receiver finds the fields in the first lines.
const std::string& UpdateEncoder::lineStart(StationId id, std::string_view name)
{
    m_lineStarts.resize(std::max<std::size_t>(m_lineStarts.size(), id + 1));
    std::string& start = m_lineStarts[id];
    if (!start.empty()) {
        return start;
    }
    const SeriesName series = SeriesName::unpack(name);
    if (m_format == WireFormat::Csv) {
        return start = bareStation(series.station) + ',';
    }
    start = "{\"station\":" + jsonString(series.station) + ',';
    if (!series.variable.empty()) {
        start += fmt::format(R"("variable":{},"unit":{},)", jsonString(series.variable),
                             jsonString(unitOf(series.variable)));
    }
    if (series.group) {
        start += fmt::format(R"("group":{},)", jsonString(*series.group));
    }
    return start;
}

} // namespace tidemark
