#include "json_lines_output.h"

#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/format.h>

#include <ostream>

namespace tidemark {

bool JsonLinesOutput::stopping() const
{
    return !m_out || CollectingOutput::stopping();
}

void JsonLinesOutput::take(const SourceStep& step, std::span<const float> readings)
{
    for (auto id = static_cast<StationId>(m_lineStarts.size()); id <= step.station; ++id) {
        const QJsonDocument object(QJsonObject{{"station", QString::fromStdString(names()[id])}});
        m_lineStarts.push_back(object.toJson(QJsonDocument::Compact).chopped(1).toStdString() + R"(,"time":")");
    }
    m_line = m_lineStarts[step.station];
    appendTime(m_line, step.time);
    fmt::format_to(std::back_inserter(m_line), "\",\"values\":[{}]}}\n", fmt::join(readings, ","));
    m_out << m_line;
}

} // namespace tidemark
