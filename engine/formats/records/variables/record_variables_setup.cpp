// How RecordVariables finds its variables, and opens a reader for each.

#include "engine/core/text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/records/variables/record_variables.h"
#include "engine/formats/units/named_unit.h"
#include "engine/formats/variables.h"
#include "engine/formats/whole_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

ParserSetup withoutValues(ParserSetup setup)
{
    setup.head = {};
    setup.choice.values.clear();
    return setup;
}

/// As "bids.*.0" does, where "temp*" stands for several fields.
bool reachesIntoArray(const RecordSample& sample, const std::string& pattern)
{
    return sample.columnAt(pattern).found && std::ranges::none_of(sample.fields, [&](const std::string& field) {
               return !isPattern(field) && fitsPattern(pattern, field);
           });
}

} // namespace

RecordVariables::RecordVariables(const ParserSetup& setup, const RecordSample& sample)
    : RecordReader(setup.medium), m_setup(withoutValues(setup)), m_sample(sample), m_choice(setup.choice),
      m_roles(m_setup, sample), m_longForm(setup.choice, sample, m_roles), m_filter(m_roles.where),
      m_layout{sample.format, sample.allFields(), {}, {}, m_roles.notes, m_roles.station, m_roles.time},
      m_filterAt(m_paths.placesOf(m_filter.fields())), m_variableAt(m_paths.placeOf(m_longForm.variable)),
      m_unitAt(m_paths.placeOf(m_longForm.unit)), m_unseen(m_filterAt)
{
    for (const ColumnNames& asked : {setup.choice.station.empty() ? ColumnNames() : m_roles.station,
                                     setup.choice.time.empty() ? ColumnNames() : m_roles.time, m_roles.group}) {
        std::ranges::copy(m_paths.placesOf(asked), std::back_inserter(m_unseen));
    }
    for (const std::string& value : m_longForm.values) {
        m_longValues.push_back({m_paths.placeOf(value, true)});
    }
    takeNames(setup.choice.values.empty() ? setup.choice.variables : setup.choice.values);
    if (!seeksFields()) {
        return;
    }
    m_readingFields.emplace(setup.choice, sample, m_roles);
    for (const std::string& field : sample.fields) {
        if (!sample.sparse || !hasField(sample.labels, field)) { // A label is new once it holds a number.
            addField(field);
        }
    }
    for (const std::string& field : m_longForm.values) {
        addField(field);
    }
    sample.pick(paths(), [this](std::span<const Picked> picked) {
        try {
            if (isKept(picked)) {
                survey(picked);
            }
        } catch (const BadRow&) { // NOLINT(bugprone-empty-catch): it is reported when the record is read.
        }
    });
    openSurveyed();
}

void RecordVariables::takeNames(const ColumnNames& paths)
{
    if (m_setup.choice.takesAllVariables()) {
        m_patterns.emplace_back("*", 0);
        return;
    }
    for (std::size_t rank = 0; rank < paths.size(); ++rank) {
        const std::string& path = paths[rank];
        if (isPattern(path) && !reachesIntoArray(m_sample, path)) {
            m_patterns.emplace_back(path, rank);
        } else if (!m_longForm.isFound || !parseNumber(path)) { // There a number is a variable's code, not a position.
            m_fields.push_back({{.reader = createReader(m_setup.choice.variables[rank], path), .rank = rank}});
            const RecordRoles& roles = m_fields.back().slot.reader->rows().roles();
            m_knownFields.insert(roles.values.begin(), roles.values.end());
            const bool isLong = m_longForm.isFound && !m_longForm.isByMeasurement;
            if (!isLong && m_sample.columnAt(roles.values.front()).found) {
                list(m_fields.back().slot);
            }
        }
    }
}

/// Every field becomes a path, so that the parser can tell a record with a new one.
void RecordVariables::addField(const std::string& field)
{
    constexpr std::size_t mostFields = 2000;
    if (isPattern(field) || m_knownFields.contains(field)) {
        return;
    }
    if (m_knownFields.size() >= mostFields) {
        m_faults.assign(
            1, {field, fmt::format("the input has over {} fields; name the variables with --variables", mostFields)});
        return;
    }
    m_knownFields.insert(field);
    const auto pattern =
        std::ranges::find_if(m_patterns, [&](const auto& each) { return fitsPattern(each.first, field); });
    const bool isCandidate =
        pattern != m_patterns.end() && field != m_longForm.variable && m_readingFields->mayHoldReadings(field);
    const std::size_t place = m_paths.placeOf(field, isCandidate);
    if (isCandidate) {
        const auto rankOf = [](const Field& each) { return each.slot.rank; };
        m_fields.insert(std::ranges::upper_bound(m_fields, pattern->second, {}, rankOf),
                        {{.rank = pattern->second}, place});
    }
}

void RecordVariables::survey(std::span<const Picked> picked)
{
    using Content = ReadingFields::Content;
    const LongValue* const longValue = longValueIn(picked);
    if (longValue != nullptr && !m_longForm.isByMeasurement) {
        return;
    }
    for (Field& field : m_fields) {
        const Picked& cell = picked[field.place];
        if (field.slot.isOpen() || field.hadNumber || (field.hadText && !ReadingFields::hasBareNumber(cell)) ||
            (longValue != nullptr && longValue->place == field.place)) {
            continue;
        }
        const Content content = m_readingFields->contentOf(paths()[field.place], cell);
        field.hadText = field.hadText || content == Content::Text;
        field.hadNumber = content == Content::Number || content == Content::QuotedNumber;
    }
}

void RecordVariables::openSurveyed()
{
    const auto isDue = [](const Field& field) { return field.hadNumber && !field.slot.isOpen(); };
    // Readers take a while to open, so those past the limit are refused first.
    std::size_t variables = m_layout.variables.size();
    for (Field& field : m_fields) {
        if (isDue(field) && ++variables > maxVariables) {
            refuseAsTooMany(field.slot, paths()[field.place]);
        }
    }
    for (Field& field : m_fields) {
        if (isDue(field)) {
            const std::string path = paths()[field.place];
            if (!hasField(m_layout.columns, path)) {
                m_layout.columns.push_back(path);
            }
            open(field.slot, nameOfField(path), path);
            list(field.slot);
        }
    }
}

/// Where fields differ only in their units, as "wind (m/s)" and "wind (km/h)" do, the units stay in the names. So does
/// a suffix that may be no unit.
std::string RecordVariables::nameOfField(const std::string& path) const
{
    const auto column = static_cast<std::size_t>(std::ranges::find(m_layout.columns, path) - m_layout.columns.begin());
    const NamedUnit named = unitsInNames(m_layout.columns, {&column, 1}).front();
    const bool hasUnit = named.unit && (named.isBracketed || !named.unit.doubtful);
    const std::string_view name = hasUnit ? nameWithoutUnit(path) : path;
    const bool isShared = std::ranges::any_of(m_fields, [&](const Field& other) {
        const std::string& otherPath = paths()[other.place];
        return other.hadNumber && otherPath != path && otherPath.starts_with(name) &&
               nameWithoutUnit(otherPath) == name;
    });
    return isShared || hasField(m_layout.values, name) ? path : std::string(name);
}

/// Null if the variable is not chosen.
RecordVariables::Slot* RecordVariables::slotOfLongRecord(std::span<const Picked> picked, LongValue& value)
{
    const std::string_view found = picked[m_variableAt].texts.front();
    if (const auto known = value.slots.find(found); known != value.slots.end()) {
        return &known->second;
    }
    const std::optional<std::string_view> name = m_choice.nameOf(found);
    if (!name) {
        constexpr std::size_t mostShown = 40;
        if (m_layout.otherVariables.size() < mostShown && !hasField(m_layout.otherVariables, found)) {
            m_layout.otherVariables.emplace_back(found.substr(0, maxNameBytes));
        }
        return nullptr;
    }
    checkVariableName(found);
    if (value.slots.size() >= maxVariables || m_layout.variables.size() >= maxVariables) {
        refuseExtraVariable(found, m_medium);
    }
    Slot slot{.rank = m_choice.rankOf(*name)};
    open(slot, std::string(*name), std::string(paths()[value.place]),
         Condition{m_longForm.variable, std::string(found)});
    return &value.slots.emplace(found, std::move(slot)).first->second;
}

/// A message that has only a "value" may be of a chosen variable all the same, since its topic can name that.
RecordVariables::Slot* RecordVariables::slotOfUnnamed(std::span<const Picked> picked)
{
    const auto isThere = [picked](const Field& field) { return field.isIn(picked); };
    if (m_medium != Medium::Messages || std::ranges::any_of(m_fields, isThere)) {
        return nullptr;
    }
    for (LongValue& value : m_longValues) {
        if (picked[value.place].hits > 0 && isUnnamedVariable(paths()[value.place])) {
            if (!value.unnamed.isOpen()) {
                open(value.unnamed, std::string(unnamedVariable), std::string(paths()[value.place]));
            }
            return &value.unnamed;
        }
    }
    return nullptr;
}

std::unique_ptr<VariableReader> RecordVariables::createReader(const std::string& name, const std::string& path,
                                                              std::optional<Condition> condition)
{
    ParserSetup setup = m_setup;
    setup.choice.variables = {name};
    setup.choice.values = {path};
    if (condition) {
        setup.choice.where.push_back(std::move(*condition));
    }
    if (setup.watch) {
        setup.watch = setup.watch->ofVariable(name);
    }
    // A field that has come since is meant exactly, though one of the first records' is like it.
    RecordSample sample = m_sample;
    if (m_knownFields.contains(path) && !hasField(sample.fields, path)) {
        sample.fields.push_back(path);
    }
    auto reader = std::make_unique<VariableReader>(setup, sample, m_paths);
    if (m_inSeries) {
        reader->rows().startSeries(true);
    }
    return reader;
}

/// On a link, a variable that cannot be read does not stop the others.
void RecordVariables::open(Slot& slot, const std::string& name, const std::string& path,
                           std::optional<Condition> condition)
{
    try {
        slot.reader = createReader(name, path, std::move(condition));
    } catch (const InputError& error) {
        if (isWholeInput(m_medium)) {
            throw;
        }
        slot.refusal = error.what();
    }
}

void RecordVariables::refuseAsTooMany(Slot& slot, std::string_view name) const
{
    slot.refusal = whyTooManyVariables(name);
    if (m_medium == Medium::File) {
        throw InputError(slot.refusal);
    }
}

/// Puts the variable into the layout, and its unit once that is known.
void RecordVariables::list(Slot& slot, std::string_view unitInRecord)
{
    if (!slot.reader || slot.hasUnit) {
        return;
    }
    const std::string_view unit = slot.reader->unit().empty() ? unitInRecord : slot.reader->unit();
    if (std::exchange(slot.isListed, true) && unit.empty()) {
        return;
    }
    slot.hasUnit = !unit.empty();
    std::vector<Variable>& variables = m_layout.variables;
    const std::string& name = slot.reader->name();
    if (const auto known = std::ranges::find(variables, name, &Variable::name); known != variables.end()) {
        known->unit = known->unit.empty() ? unit : known->unit;
        return;
    }
    const auto place = std::ranges::upper_bound(m_listedRanks, slot.rank) - m_listedRanks.begin();
    m_listedRanks.insert(m_listedRanks.begin() + place, slot.rank);
    variables.insert(variables.begin() + place, {name, std::string(unit)});
    m_layout.values.insert(m_layout.values.begin() + place, name);
}

} // namespace tidemark
