#include "engine/formats/wire/topic_variable.h"

#include "engine/core/input_error.h"

#include <algorithm>

namespace tidemark {

TopicVariable::TopicVariable(const ColumnChoice& choice, RowSink& sink)
    : m_sink(sink), m_choice(choice), m_named(m_choice.named())
{
}

bool TopicVariable::replaces(std::string_view variable) const
{
    return isUnnamedVariable(variable) && std::ranges::count(m_named, variable) == 0 &&
           (!m_topic.variable.empty() || !m_choice.nameOf(variable));
}

void TopicVariable::row(const Row& row)
{
    const bool isBare = row.variable.empty();
    if (!isBare && !replaces(row.variable)) {
        m_sink.row(row);
        return;
    }
    const bool endsInStation = row.named && row.station == m_topic.variable;
    const bool byTopic =
        !m_topic.variable.empty() && !endsInStation && std::ranges::count(m_named, unnamedVariable) == 0;
    const std::optional<std::string_view> name =
        !byTopic && isBare ? m_choice.nameOfUnnamed() : m_choice.nameOf(byTopic ? m_topic.variable : row.variable);
    if (!name && !byTopic) {
        throw BadRow("no field " + listInQuotes(m_named));
    }
    if (name) {
        Row named = row;
        named.variable = *name;
        named.station = row.named || !byTopic ? row.station : m_topic.station;
        named.named = row.named || byTopic;
        m_sink.row(named);
    }
}

} // namespace tidemark
