#include "engine/formats/records/json/json_list_sample.h"

#include <algorithm>
#include <set>

namespace tidemark {

JsonListSample::JsonListSample(std::span<const JsonDocument> documents, JsonList list) : m_list(std::move(list))
{
    constexpr std::size_t mostInList = 50;
    constexpr std::size_t mostRecords = 200;
    JsonListWalker walker(m_list, mostInList);
    const JsonListWalker::Visitor visitor{[&](const JsonListWalker::Surroundings& surroundings) {
                                              if (m_records.size() >= mostRecords || m_series.size() >= mostRecords) {
                                                  return false;
                                              }
                                              m_series.push_back({surroundings});
                                              return true;
                                          },
                                          [&](std::string_view record, const char* /*place*/, std::string_view fault) {
                                              if (fault.empty()) {
                                                  m_records.emplace_back(record);
                                                  ++m_series.back().records;
                                              }
                                          }};
    for (const JsonDocument& document : documents) {
        try {
            walker.walk(document, visitor);
        } catch (const JsonFault&) {
            continue; // It is reported when the document is read.
        }
    }
    m_recordViews.assign(m_records.begin(), m_records.end());
    m_own = sampleJsonObjects(m_recordViews);
    m_own.format = "JSON";
    m_own.looseNames = true;
    m_own.numbered = walker.isNumbered();
    m_own.key = walker.keyField();
    m_own.senml = m_list.senml != JsonList::Senml::No;
    if (m_own.senml) {
        const char* const value = hasField(m_own.fields, "v") ? "v" : "s";
        m_own.labels = fieldsThat(m_own.fields, [&](const std::string& field) { return field != value; });
    }
    m_own.parallel = m_list.kind == JsonList::Kind::Columns;
    m_own.listName = m_list.kind == JsonList::Kind::Whole ? "" : std::string(lastPartOf(nameOfSteps(m_list.steps)));

    m_levelViews.resize(levels());
    for (std::size_t level = 0; level < levels(); ++level) {
        for (const Series& series : m_series) {
            m_levelViews[level].emplace_back(series.surroundings[level]);
        }
        m_levels.push_back(sampleJsonObjects(m_levelViews[level]));
    }
}

/// There is a level for each step that names a member, and perhaps one for the list itself.
std::span<const std::optional<std::string>> JsonListSample::stepsTo(std::size_t level) const
{
    std::size_t steps = 0;
    for (std::size_t named = 0; steps < m_list.steps.size(); ++steps) {
        if (m_list.steps[steps] && named++ == level) {
            break;
        }
    }
    return std::span(m_list.steps).first(steps);
}

RecordSample JsonListSample::withSurroundings() const
{
    RecordSample sample = m_own;
    for (std::size_t level = levels(); level-- > 0;) {
        for (const std::string& field : m_levels[level].fields) {
            const bool hidden = hasField(sample.fields, field) || hasField(sample.outerFields, field);
            sample.outerFields.push_back(hidden ? nameOfSteps(stepsTo(level)) + '.' + field : field);
        }
    }
    sample.pick = [this](const ColumnNames& paths, const RecordSample::Visit& visit) {
        JsonListPicker picker(bind(paths));
        std::span<const std::string> records = m_records;
        for (const Series& series : m_series) {
            try {
                picker.enter(series.surroundings);
                std::ranges::for_each(records.first(series.records), [&](const std::string& record) {
                    if (record.starts_with('{')) {
                        visit(picker.read(record));
                    }
                });
            } catch (const BadRow&) { // NOLINT(bugprone-empty-catch): it is reported when the list is read.
            }
            records = records.subspan(series.records);
        }
    };
    return sample;
}

std::vector<JsonListSample::Binding> JsonListSample::bind(const ColumnNames& paths) const
{
    std::vector<Binding> bindings;
    for (const std::string& path : paths) {
        const bool own = m_levels.empty() || hasField(m_own.fields, path) || m_own.columnAt(path).found;
        bindings.push_back(own ? Binding{std::nullopt, path} : bindOuter(path));
    }
    return bindings;
}

/// The innermost object that has the path, which may start with that object's own.
JsonListSample::Binding JsonListSample::bindOuter(const std::string& path) const
{
    for (const bool inFull : {true, false}) {
        for (std::size_t level = levels(); level-- > 0;) {
            const std::optional<std::string> local = inFull ? pathAfter(stepsTo(level), path) : path;
            if (local && (hasField(m_levels[level].fields, *local) || m_levels[level].columnAt(*local).found)) {
                return {level, *local};
            }
        }
    }
    return {std::nullopt, path};
}

ColumnChoice JsonListSample::fromRecord(ColumnChoice choice) const
{
    JsonList::Steps steps = m_list.steps;
    if (m_list.kind != JsonList::Kind::Columns && m_list.kind != JsonList::Kind::KeyedColumns) {
        steps.emplace_back();
    }
    const auto shorten = [&](std::string& path) {
        const std::optional<std::string> rest = pathAfter(steps, path);
        if (!rest || m_own.columnAt(path).found) {
            return;
        }
        // After a *, positions count from 0, as in any path.
        const bool isPosition = m_own.numbered && path.ends_with("*." + *rest) && !rest->empty() && rest->size() < 6 &&
                                rest->find_first_not_of("0123456789") == std::string::npos;
        path = isPosition ? std::to_string(std::stoul(*rest) + 1) : *rest;
    };
    if (!choice.variables.empty() && !choice.takesAllVariables()) {
        choice.values = choice.variables;
    }
    if (!choice.group.empty()) {
        shorten(choice.group);
    }
    for (ColumnNames* const paths : {&choice.values, &choice.station, &choice.time}) {
        std::ranges::for_each(*paths, shorten);
    }
    std::ranges::for_each(choice.where, shorten, &Condition::field);
    return choice;
}

JsonListPicker::JsonListPicker(const std::vector<JsonListSample::Binding>& bindings)
    : m_own(levelOf(bindings, std::nullopt)), m_picked(bindings.size())
{
    std::set<std::size_t> numbers;
    for (const JsonListSample::Binding& binding : bindings) {
        if (binding.level && numbers.insert(*binding.level).second) {
            m_outer.push_back(levelOf(bindings, binding.level));
        }
    }
}

JsonListPicker::Level JsonListPicker::levelOf(const std::vector<JsonListSample::Binding>& bindings,
                                              std::optional<std::size_t> number)
{
    Level level;
    level.number = number.value_or(0);
    ColumnNames paths;
    for (std::size_t place = 0; place < bindings.size(); ++place) {
        if (bindings[place].level == number) {
            level.places.push_back(place);
            paths.push_back(bindings[place].path);
        }
    }
    level.picker = std::make_unique<JsonPicker>(std::move(paths));
    return level;
}

std::vector<std::size_t> JsonListPicker::outerLevels() const
{
    std::vector<std::size_t> numbers(m_outer.size());
    std::ranges::transform(m_outer, numbers.begin(), &Level::number);
    return numbers;
}

void JsonListPicker::take(const Level& level, std::string_view object)
{
    const std::span<const Picked> picked = level.picker->read(object);
    for (std::size_t i = 0; i < picked.size(); ++i) {
        m_picked[level.places[i]] = picked[i];
    }
}

void JsonListPicker::enter(const JsonListWalker::Surroundings& surroundings)
{
    for (const Level& level : m_outer) {
        take(level, surroundings[level.number]);
    }
}

std::span<const Picked> JsonListPicker::read(std::string_view record)
{
    if (m_outer.empty()) {
        return m_own.picker->read(record);
    }
    take(m_own, record);
    return m_picked;
}

} // namespace tidemark
