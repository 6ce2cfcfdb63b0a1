#include "ui/models/sources/all_variables.h"

#include "engine/formats/variables.h"
#include "engine/sources/inputs.h"

#include <algorithm>

namespace tidemark {

SourceSpec withAllVariablesIfSeveral(const SourceSpec& spec)
{
    SourceSpec settled = spec;
    try {
        if (spec.columns.values.empty() && spec.columns.variables.empty()) {
            std::ranges::for_each(splitByKind(spec), inspect);
        }
    } catch (const SeveralVariables&) {
        settled.columns.variables = {"all"};
    } catch (const std::exception&) { // Whoever opens it will meet the error again.
        return spec;
    }
    return settled;
}

std::string defaultVariableOf(const SourceSpec& spec)
{
    try {
        if (spec.columns.values.empty() && spec.columns.variables.empty() && !isLive(spec)) {
            const Layout layout = inspect(spec);
            return layout.format.starts_with("NDBC") && layout.values == ColumnNames{"WTMP"} ? layout.values.front()
                                                                                             : "";
        }
    } catch (const std::exception&) { // Whoever opens it will meet the error again.
        return "";
    }
    return "";
}

} // namespace tidemark
