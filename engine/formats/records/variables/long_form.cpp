#include "engine/formats/records/variables/long_form.h"

#include "engine/formats/prefer.h"
#include "engine/formats/records/variables/variable_choice.h"
#include "engine/formats/records/watched_fields.h"

#include <algorithm>

namespace tidemark {
namespace {

ColumnNames findGeneralValues(const RecordSample& sample)
{
    if (sample.senml) {
        return {hasField(sample.fields, "v") ? "v" : "s"};
    }
    ColumnNames values = fieldsThat(sample.fields, [&](const std::string& field) {
        return !isPattern(field) && namesAnyReading(lastPartOf(field)) && !sample.columnAt(field).obstructed;
    });
    prefer(values, [](const std::string& field) { return !isOneOfNames(lastPartOf(field), {"v", "val"}); });
    return values;
}

/// Whether lines have other numbers beside their "value", which is then a field like those.
bool hasValueAmongOthers(const RecordSample& sample)
{
    ColumnNames paths = fieldsThat(
        sample.fields, [&](const std::string& field) { return field != "value" && !hasField(sample.labels, field); });
    paths.emplace_back("value");
    bool found = false;
    sample.pick(paths, [&](std::span<const Picked> record) {
        const auto isThere = [](const Picked& picked) { return picked.hits > 0; };
        found = found || (isThere(record.back()) && std::ranges::count_if(record, isThere) > 1);
    });
    return found;
}

bool hasChosenName(const RecordSample& sample, const std::string& field, const ColumnNames& named)
{
    return std::ranges::any_of(sample.columnAt(field).texts, [&](const std::string& text) {
        return std::ranges::any_of(named, [&](const std::string& name) { return meansVariable(name, text); });
    });
}

} // namespace

LongForm::LongForm(const ColumnChoice& choice, const RecordSample& sample, const RecordRoles& roles)
    : variable(sample.senml ? "n" : "variable"), unit(sample.senml ? "u" : "unit"), values(findGeneralValues(sample))
{
    const ColumnNames named = VariableChoice(choice).named();
    const bool isLineProtocol = sample.sparse && sample.stamped;
    const auto isOpen = [&](const std::string& field) {
        return !isPattern(field) && !hasField(roles.station, field) && !hasField(roles.group, field) &&
               !hasField(values, field) && !sample.columnAt(field).texts.empty();
    };
    ColumnNames marks = fieldsThat(findVariableMarks(sample), isOpen);
    if (sample.senml) {
        std::erase(marks, "u");
    }
    if (isLineProtocol && (hasField(named, "value") || hasValueAmongOthers(sample))) {
        std::erase(marks, "measurement");
    }
    if (marks.empty() && !values.empty() && !named.empty()) {
        marks = fieldsThat(sample.allFields(), [&](const std::string& field) {
            return !hasField(named, field) && field != "measurement" && isOpen(field) &&
                   hasChosenName(sample, field, named);
        });
    }
    prefer(marks, [&](const std::string& field) { return hasChosenName(sample, field, named); });
    prefer(marks, [](const std::string& field) { return !isOneOfNames(lastPartOf(field), {"measurement"}); });
    prefer(marks, [&](const std::string& field) { return !roles.isFiltered(field); });
    if (!marks.empty()) {
        variable = marks.front();
        isFound = true;
        isByMeasurement = isLineProtocol && variable == "measurement";
    }
    if (!sample.senml && hasField(sample.fields, "units") && !hasField(sample.fields, unit)) {
        unit = "units";
    }
    for (const char* const usual : {"values", "value"}) {
        if (!hasField(values, usual)) {
            values.emplace_back(usual);
        }
    }
}

} // namespace tidemark
