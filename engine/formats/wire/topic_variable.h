#pragma once

#include "engine/formats/records/variables/variable_choice.h"
#include "engine/formats/row.h"

namespace tidemark {

/// What a topic such as fleet/44013/WVHT says if its last level is the variable. Both are empty if it cannot be.
struct TopicParts {
    std::string_view station = {};
    std::string_view variable = {};
};

/// With --variables, names the variable of the readings that their message does not name: after its topic if there is
/// one. Those of a topic that is not chosen are left out.
class TopicVariable final : public RowSink {
public:
    TopicVariable(const ColumnChoice& choice, RowSink& sink);

    /// The texts must stay valid while the message is read.
    void setTopic(TopicParts topic) { m_topic = topic; }
    /// Whether the topic takes the place of this name in the rows of the present message.
    bool replaces(std::string_view variable) const;

    void row(const Row& row) override;
    void badRow(std::size_t line, std::string_view cause) override { m_sink.badRow(line, cause); }
    void note(const std::string& message) override { m_sink.note(message); }

private:
    RowSink& m_sink;
    VariableChoice m_choice;
    ColumnNames m_named;
    TopicParts m_topic;
};

} // namespace tidemark
