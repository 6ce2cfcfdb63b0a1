#pragma once

#include <map>
#include <string>
#include <string_view>

namespace tidemark {

/// What one sender's rows say of their variable where the user has left it open, such as that their "parameter" is
/// "temp". A reader keeps its own rows to one variable, and statements do so between the readers of a live source.
class VariableStatement {
public:
    /// The field of a text that is the variable's name, wherever the sender has put it.
    static constexpr std::string_view name = "variable";

    void add(std::string_view field, std::string_view text);
    /// Empty if nothing is stated. It is valid until the next add().
    std::string_view text() const { return m_text; }

private:
    /// Fields and their texts by turns, each with a zero byte after it.
    std::string m_text;
};

/// The first text that any of a source's senders has stated for each field.
class StatedVariables {
public:
    /// Throws BadRow if the statement contradicts an earlier one. `variable` is as in Row.
    void requireAgreement(std::string_view variable, std::string_view statement);

private:
    /// By variable and field.
    std::map<std::pair<std::string, std::string>, std::string> m_texts;
};

} // namespace tidemark
