#include "engine/formats/records/field_names.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/units/named_unit.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tidemark {

FieldNames::FieldNames(const ParserSetup& setup, const RecordSample& sample)
    : m_sample(sample), m_mayComeLater(setup.medium == Medium::File || !setup.choice.where.empty() || sample.stamped ||
                                       sample.sparse || !setup.choice.variables.empty()),
      m_fields(sample.allFields()), m_known(m_fields)
{
}

/// Each field needs a path of its own, to keep its unit.
ColumnNames FieldNames::inEachUnit(const ColumnNames& wanted) const
{
    const auto hasUnit = [](const std::string& field) { return nameWithoutUnit(field) != field; };
    ColumnNames names;
    for (const std::string& name : wanted) {
        const std::string_view start = std::string_view(name).substr(0, name.size() - 1);
        const bool open = name.ends_with('*') && !start.empty() && !start.ends_with('.');
        ColumnNames fields = fieldsThat(m_sample.fields, [&](const std::string& field) {
            return open ? field.starts_with(start) && field.find('.', start.size()) == std::string::npos
                        : field.starts_with(name) && nameWithoutUnit(field) == name;
        });
        if (hasField(m_fields, name) || std::ranges::none_of(fields, hasUnit)) {
            fields = {name};
        }
        names.insert(names.end(), fields.begin(), fields.end());
    }
    return names;
}

std::string FieldNames::resolveOptional(const std::string& wanted)
{
    const bool mayComeLater = std::exchange(m_mayComeLater, true);
    std::string path = resolve(wanted);
    m_mayComeLater = mayComeLater;
    return path;
}

ColumnNames FieldNames::resolveAll(const ColumnNames& wanted)
{
    // The option's parser has split a name that has commas.
    if (std::string whole = fmt::format("{}", fmt::join(wanted, ",")); wanted.size() > 1 && hasField(m_fields, whole)) {
        return {std::move(whole)};
    }
    if (m_sample.numbered && !wanted.empty() && std::ranges::all_of(wanted, [](const std::string& name) {
            return name.find_first_not_of("0123456789-") == std::string::npos;
        })) {
        return namesOf(findColumns(m_sample.fields, wanted), m_sample.fields);
    }
    ColumnNames paths;
    std::ranges::transform(wanted, std::back_inserter(paths),
                           [this](const std::string& name) { return resolve(name); });
    return paths;
}

std::string FieldNames::resolve(const std::string& wanted)
{
    if (hasField(m_known, wanted) || m_sample.columnAt(wanted).found) {
        return wanted;
    }
    if (parseNumber(wanted)) {
        return m_fields[findColumn(m_fields, wanted)];
    }
    ColumnNames alike = fieldsLike(m_sample, m_sample.fields, wanted);
    alike = alike.empty() ? fieldsLike(m_sample, m_sample.outerFields, wanted) : alike;
    if (alike.size() > 1) {
        throw ColumnError(fmt::format("{} fits both {} and {}; name one in full", inQuotes(wanted), inQuotes(alike[0]),
                                      inQuotes(alike[1])),
                          m_fields);
    }
    if (alike.empty() && !m_mayComeLater) {
        throw ColumnError(fmt::format("no column {}; {}", inQuotes(wanted), listColumns(m_fields)), m_fields);
    }
    return alike.empty() ? m_known.emplace_back(wanted) : alike.front();
}

ColumnNames fieldsLike(const RecordSample& sample, const ColumnNames& fields, const std::string& wanted)
{
    // A plain word matches in any case. For single letters case matters, as in Binance's "e" and "E".
    const bool word = wanted.size() > 1 && wanted.find('.') == std::string::npos;
    ColumnNames alike = fieldsThat(
        fields, [&](const std::string& field) { return word && sameName(plainName(field), plainName(wanted)); });
    if (alike.empty() && sample.looseNames) {
        alike = fieldsThat(fields, [&](const std::string& field) {
            return !isPattern(field) && (field.ends_with('.' + wanted) || field.ends_with(". " + wanted) ||
                                         (word && sameWords(field, wanted)));
        });
    }
    return alike;
}

} // namespace tidemark
