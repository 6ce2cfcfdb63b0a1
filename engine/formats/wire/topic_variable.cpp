#include "engine/formats/wire/topic_variable.h"

#include <algorithm>

namespace tidemark {

TopicVariable::TopicVariable(const ColumnChoice& choice, RowSink& sink)
    : m_sink(sink), m_choice(choice), m_named(m_choice.named())
{
}

bool TopicVariable::replaces(std::string_view variable) const
{
    if (!isUnnamedVariable(variable) || std::ranges::count(m_named, variable) > 0) {
        return false;
    }
    return m_topic.variable.empty() ? !m_choice.nameOf(variable) : true;
}

void TopicVariable::row(const Row& row)
{
    if (!row.variable.empty() && !replaces(row.variable)) {
        m_sink.row(row);
        return;
    }
    Row named = row;
    const bool endsInStation = row.named && row.station == m_topic.variable;
    if (m_topic.variable.empty() || endsInStation || std::ranges::count(m_named, unnamedVariable) > 0) {
        named.variable =
            !row.variable.empty() && m_choice.nameOf(row.variable) ? row.variable : m_choice.nameOfUnnamed();
    } else if (const std::optional<std::string_view> name = m_choice.nameOf(m_topic.variable)) {
        named.variable = *name;
        named.station = row.named ? row.station : m_topic.station;
        named.named = true;
    } else {
        return;
    }
    m_sink.row(named);
}

} // namespace tidemark
