#include "json_lines_output.h"

#include "input_error.h"

#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/format.h>

#include <cmath>
#include <ostream>

namespace tidemark {

bool JsonLinesOutput::stopping() const
{
    return !m_out || m_stop();
}

void JsonLinesOutput::skipped(const std::string& message)
{
    if (m_strict) {
        throw std::runtime_error(message);
    }
    if (++m_skipped <= messagesOfAKind) {
        m_tell(message);
    }
}

StationId JsonLinesOutput::station(std::string_view name)
{
    const std::optional<StationId> id = m_names.idOf(name);
    if (!id) {
        throw BadRow(fmt::format("station {} is past the limit of {} stations", name, maxStations));
    }
    if (*id == m_lineStarts.size()) {
        const QJsonDocument object(QJsonObject{{"station", QString::fromStdString(m_names[*id])}});
        m_lineStarts.push_back(object.toJson(QJsonDocument::Compact).chopped(1).toStdString() + R"(,"time":")");
    }
    return *id;
}

bool JsonLinesOutput::send(const SourceStep& step, const Fill& fill)
{
    if (stopping()) {
        return false;
    }
    m_readings.resize(step.count);
    if (step.count > 0) {
        fill(m_readings);
    }
    std::erase_if(m_readings, [](float reading) { return !std::isfinite(reading); });
    // The state that a recording starts from is data. Later silent steps are expiries, or repeat what has been sent.
    m_pastStart = m_pastStart || step.kind == StepKind::Update;
    const bool isData =
        step.kind == StepKind::Update ? !m_readings.empty() || step.count == 0 : !m_readings.empty() && !m_pastStart;
    if (!isData) {
        return true;
    }
    m_line = m_lineStarts[step.station];
    appendTime(m_line, step.time);
    fmt::format_to(std::back_inserter(m_line), "\",\"values\":[{}]}}\n", fmt::join(m_readings, ","));
    m_out << m_line;
    ++m_updates;
    return true;
}

} // namespace tidemark
