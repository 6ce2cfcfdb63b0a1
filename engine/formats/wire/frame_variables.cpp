#include "engine/formats/wire/frame_variables.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/units/unit_text.h"
#include "engine/formats/variables.h"
#include "engine/formats/whole_input.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>

namespace tidemark {
namespace {

ColumnChoice withValueAsVariable(ColumnChoice choice)
{
    if (choice.variables.empty()) {
        choice.variables = choice.values;
    }
    return choice;
}

} // namespace

FrameVariables::FrameVariables(const ColumnChoice& choice, Medium medium)
    : m_medium(medium), m_several(!choice.variables.empty()), m_grouped(!choice.group.empty()), m_values(choice.values),
      m_choice(withValueAsVariable(choice))
{
    m_layout.format = "Binary frames";
    m_layout.values = m_several ? ColumnNames() : ColumnNames{"values"};
}

bool FrameVariables::label(Row& row, const UpdateLabels& labels)
{
    const auto found = m_known.find(labels.variable);
    Known* const known = found != m_known.end() ? &found->second : meet(labels.variable);
    if (known == nullptr) {
        return false;
    }
    if (labels.unit != known->spelledUnit) {
        takeUnit(*known, labels.unit);
    }
    row.variable = known->name;
    row.statedVariable = m_statement.text();
    row.units = {&known->unit, known->unit ? 1U : 0U};
    row.group = m_grouped ? std::optional(labels.group) : std::nullopt;
    row.location = {labels.location, labels.hasImpossibleLocation};
    return true;
}

/// Null if the variable is not chosen.
FrameVariables::Known* FrameVariables::meet(std::string_view variable)
{
    checkVariableName(variable);
    const bool isOpen = variable.empty() || (!m_several && m_values.empty());
    std::optional<std::string_view> name = isOpen ? variable : m_choice.nameOf(variable);
    if (variable.empty() && m_several && m_medium != Medium::Messages) {
        name = m_choice.nameOfUnnamed();
    }
    if (!name) {
        constexpr std::size_t mostShown = 40;
        if (m_layout.otherVariables.size() < mostShown && std::ranges::count(m_layout.otherVariables, variable) == 0) {
            m_layout.otherVariables.emplace_back(variable);
        }
        return nullptr;
    }
    if (!m_several) {
        refuseSecond(variable);
        if (m_values.empty() && !variable.empty()) {
            m_statement.add(VariableStatement::name, variable);
        }
        m_passesPlainFrames = variable.empty() && !m_grouped;
        m_layout.values = {variable.empty() ? "values" : std::string(*name)};
        return &m_known[std::string(variable)];
    }
    if (m_known.size() == maxVariables) {
        refuseExtraVariable(variable, m_medium);
    }
    if (!name->empty() && std::ranges::count(m_layout.values, *name) == 0) {
        m_layout.values.emplace_back(*name);
        m_layout.variables.push_back({std::string(*name)});
    }
    return &m_known.emplace(variable, Known{std::string(*name)}).first->second;
}

void FrameVariables::refuseSecond(std::string_view variable) const
{
    if (!m_known.empty()) {
        const auto shown = [](std::string_view name) { return name.empty() ? "one without a name" : inQuotes(name); };
        throw BadRow(fmt::format("the frames differ in their variable ({}, {}); give --variables to read several, or "
                                 "choose one with --value",
                                 shown(m_known.begin()->first), shown(variable)));
    }
}

/// The layout has a variable's first unit, which later ones are converted to.
void FrameVariables::takeUnit(Known& known, std::string_view spelled)
{
    if (!simdjson::validate_utf8(spelled)) {
        throw BadRow(fmt::format("the frame's unit {} is not UTF-8", inQuotes(spelled)));
    }
    known.spelledUnit = spelled;
    known.unit = Unit::spelled(spelled);
    const auto listed = std::ranges::find(m_layout.variables, known.name, &Variable::name);
    if (m_several && listed == m_layout.variables.end()) {
        return;
    }
    if (std::string& unit = m_several ? listed->unit : m_layout.unit; unit.empty()) {
        unit = plainUnit(spelled);
    }
}

void FrameVariables::finish()
{
    if (m_several && isWholeInput(m_medium)) {
        m_layout.lacking = m_choice.lacking(m_layout.values);
        refuseLackingVariables(m_layout, m_medium);
    } else if (isWholeInput(m_medium) && m_known.empty() && !m_layout.otherVariables.empty()) {
        throw ColumnError(whyNoVariable(m_values, m_layout.otherVariables), m_layout.otherVariables);
    }
}

} // namespace tidemark
