#include "engine/formats/records/record.h"

#include "engine/core/text.h"

#include <algorithm>

namespace tidemark {

std::vector<RecordSample::Column> RecordSample::columnsAt(const ColumnNames& paths) const
{
    std::vector<Column> columns(paths.size());
    if (paths.empty()) {
        return columns;
    }
    std::vector<bool> anyValue(paths.size());
    pick(paths, [&](std::span<const Picked> record) {
        for (std::size_t path = 0; path < paths.size(); ++path) {
            const Picked& picked = record[path];
            Column& column = columns[path];
            column.found = column.found || picked.hits > 0;
            anyValue[path] = anyValue[path] || (picked.obstacle.empty() && !picked.texts.empty());
            column.obstructed = (column.obstructed || !picked.obstacle.empty()) && !anyValue[path];
            if (!picked.many && picked.texts.size() == 1 && !picked.texts.front().empty()) {
                column.texts.emplace_back(picked.texts.front());
            }
        }
    });
    return columns;
}

ColumnNames RecordSample::allFields() const
{
    ColumnNames all = fields;
    all.insert(all.end(), outerFields.begin(), outerFields.end());
    return all;
}

bool RecordSample::varies(const std::string& path) const
{
    const std::vector<std::string> texts = columnAt(path).texts;
    return std::ranges::adjacent_find(texts, std::not_equal_to()) != texts.end();
}

std::string_view lastPartOf(std::string_view path)
{
    return trimmed(path.substr(path.rfind('.') + 1));
}

std::string_view parentOf(std::string_view path)
{
    const std::size_t dot = path.rfind('.');
    return path.substr(0, dot == std::string_view::npos ? 0 : dot);
}

bool isOneOfNames(std::string_view name, std::initializer_list<std::string_view> names)
{
    name.remove_prefix(std::min(name.find_first_not_of("_@$"), name.size()));
    return std::ranges::any_of(names, [name](std::string_view other) { return sameWords(name, other); });
}

bool namesAnyReading(std::string_view name)
{
    return isOneOfNames(name, {"value", "values", "reading", "readings", "v", "val"});
}

bool hasField(const ColumnNames& fields, std::string_view name)
{
    return std::ranges::find(fields, name) != fields.end();
}

} // namespace tidemark
