#include "engine/formats/variables.h"

#include "engine/core/series/name_words.h"
#include "engine/formats/records/variables/variable_choice.h"

#include <fmt/format.h>

namespace tidemark {

void refuseExtraVariable(std::string_view variable, Medium medium)
{
    const std::string cause = whyTooManyVariables(variable);
    if (medium == Medium::File) {
        throw InputError(cause);
    }
    throw BadRow(cause);
}

std::string whyNoVariable(const ColumnNames& wanted, const ColumnNames& present)
{
    return fmt::format("no variable {}; {}", listInQuotes(wanted), listColumns(present));
}

std::string nameOnlyVariable(const ColumnChoice& choice, std::string_view what, Layout& layout)
{
    if (!choice.group.empty()) {
        throw ColumnError(fmt::format("{} have no column for --group; give the groups with --stations", what), {});
    }
    if (choice.variables.empty()) {
        return {};
    }
    const VariableChoice chosen(choice);
    const std::optional<std::string_view> name = chosen.nameOf(unnamedVariable);
    if (!name) {
        throw ColumnError(fmt::format("no variable {}; {} have only one, which is called {}",
                                      listInQuotes(choice.variables), what, unnamedVariable),
                          {});
    }
    layout.values = {std::string(*name)};
    layout.variables = {{layout.values.front()}};
    return layout.values.front();
}

bool picksColumns(std::string_view wanted)
{
    return isPattern(wanted) || choosesByNumber({{std::string(wanted)}, {}, {}});
}

bool namesFlags(std::string_view name)
{
    return hasWord(name, {"flag", "flags", "qc", "qa", "qartod", "qualifier", "qualifiers"}) ||
           hasOnlyWords(name, {"quality", "status"}, {"code", "data"});
}

} // namespace tidemark
