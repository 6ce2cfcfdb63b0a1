#include "engine/formats/wire/variable_statement.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/columns.h"
#include "engine/formats/name_check.h"

#include <fmt/format.h>

namespace tidemark {

void VariableStatement::add(std::string_view field, std::string_view text)
{
    for (const std::string_view part : {field, text}) {
        m_text.append(part.substr(0, std::min(part.find('\0'), maxNameBytes))).push_back('\0');
    }
}

void StatedVariables::requireAgreement(std::string_view variable, std::string_view statement)
{
    const auto takePart = [&statement] {
        const std::string_view part = statement.substr(0, statement.find('\0'));
        statement.remove_prefix(part.size() + 1);
        return std::string(part);
    };
    decltype(m_texts) added;
    while (!statement.empty()) {
        const std::pair key(std::string(variable), takePart());
        const std::string text = takePart();
        if (const auto earlier = m_texts.find(key); earlier == m_texts.end()) {
            added.emplace(key, text);
        } else if (!sameQuantity(earlier->second, text)) {
            const char* const advice = key.second == VariableStatement::name
                                           ? "give --variables to read several, or choose one with --value or --where"
                                           : "choose one with --where";
            throw BadRow(fmt::format("the senders differ in {} ({}, {}); {}", inQuotes(key.second),
                                     inQuotes(earlier->second), inQuotes(text), advice));
        }
    }
    constexpr std::size_t mostFields = 4096;
    if (m_texts.size() < mostFields) {
        m_texts.merge(added);
    }
}

} // namespace tidemark
