#include "engine/formats/records/variables/record_variables.h"

#include "engine/core/text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/whole_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tidemark {

bool RecordVariables::read(const Record& record)
{
    const std::span<const Picked> picked = record.picked;
    m_goodVariables = 0;
    m_faults.clear();
    if (!isKept(picked)) {
        return true;
    }
    m_anyKept = true;
    for (const std::string& field : record.fields) {
        addField(field);
    }
    if (paths().size() > picked.size()) {
        return false;
    }
    if (seeksFields()) {
        survey(picked);
        openSurveyed();
    }
    LongValue* const longValue = longValueIn(picked);
    Slot* const longSlot = longValue != nullptr ? slotOfLongRecord(picked, *longValue) : slotOfUnnamed(picked);
    if (paths().size() > picked.size()) {
        return false;
    }

    if (longSlot != nullptr) {
        const std::vector<std::string_view>& unit = picked[m_unitAt].texts;
        readVariable(*longSlot, record, unit.size() == 1 ? unit.front().substr(0, maxNameBytes) : "");
    }
    if (longValue == nullptr || m_longForm.isByMeasurement) {
        for (Field& field : m_fields) {
            if (field.isIn(picked)) {
                readVariable(field.slot, record);
            }
        }
    }
    const bool mayLackAll = longValue != nullptr || m_sample.sparse || m_sample.senml;
    if (m_goodVariables == 0 && m_faults.empty() && !mayLackAll && !hasOnlyGaps(picked)) {
        throw BadRow(m_setup.choice.takesAllVariables() ? "no field holds readings"
                                                        : "no field " + listInQuotes(m_setup.choice.variables));
    }
    reportFaults(record.line);
    return true;
}

bool RecordVariables::isKept(std::span<const Picked> picked)
{
    std::erase_if(m_unseen, [picked](std::size_t place) { return picked[place].hits > 0; });
    return m_filter.keeps([&](std::size_t field) {
        const Picked& one = picked[m_filterAt[field]];
        return one.texts.size() == 1 ? std::optional(one.texts.front()) : std::nullopt;
    });
}

/// Null unless the record is in long form.
RecordVariables::LongValue* RecordVariables::longValueIn(std::span<const Picked> picked)
{
    const std::vector<std::string_view>& names = picked[m_variableAt].texts;
    if (names.size() != 1 || names.front().empty()) {
        return nullptr;
    }
    const auto value =
        std::ranges::find_if(m_longValues, [picked](const LongValue& each) { return picked[each.place].hits > 0; });
    return value == m_longValues.end() ? nullptr : &*value;
}

/// Whether a record without readings has a null where they may come.
bool RecordVariables::hasOnlyGaps(std::span<const Picked> picked) const
{
    return std::ranges::any_of(m_fields, [picked](const Field& field) {
        return !field.slot.isOpen() && !field.hadText && !picked[field.place].texts.empty();
    });
}

void RecordVariables::readVariable(Slot& slot, const Record& record, std::string_view unitInRecord)
{
    if (!slot.reader) {
        m_faults.push_back({{}, slot.refusal});
        return;
    }
    try {
        slot.reader->read(record);
        ++m_goodVariables;
        m_firstGood = m_firstGood != nullptr ? m_firstGood : slot.reader.get();
    } catch (const BadRow& bad) {
        m_faults.push_back({slot.reader->name(), bad.what()});
    }
    list(slot, unitInRecord);
}

/// It throws only if the record has given no row, since a message is then read again by a new parser.
void RecordVariables::reportFaults(std::size_t line)
{
    const auto messageOf = [](const Fault& fault) {
        return fault.variable.empty() ? fault.cause
                                      : fmt::format("under {}, {}", inQuotes(fault.variable), fault.cause);
    };
    if (m_goodVariables == 0 && !m_faults.empty()) {
        const Fault& first = m_faults.front();
        const bool isShared = std::ranges::count(m_faults, first.cause, &Fault::cause) > 1;
        throw BadRow(isShared ? first.cause : messageOf(first));
    }
    for (const Fault& fault : m_faults) {
        m_setup.sink.badRow(line, messageOf(fault));
    }
}

void RecordVariables::forEachReader(const std::function<void(VariableReader&)>& visit)
{
    for (const Field& field : m_fields) {
        if (field.slot.reader) {
            visit(*field.slot.reader);
        }
    }
    for (const LongValue& value : m_longValues) {
        for (const auto& [name, slot] : value.slots) {
            if (slot.reader) {
                visit(*slot.reader);
            }
        }
    }
}

void RecordVariables::startSeries(bool inNewDocument)
{
    m_inSeries = true;
    forEachReader([inNewDocument](VariableReader& reader) { reader.rows().startSeries(inNewDocument); });
}

void RecordVariables::endSeries()
{
    if (std::exchange(m_inSeries, false)) {
        forEachReader([](VariableReader& reader) { reader.rows().endSeries(); });
    }
}

void RecordVariables::finish()
{
    if (!isWholeInput(m_medium)) {
        return;
    }
    refuseWhatNeverCame();
    forEachReader([](VariableReader& reader) { reader.rows().guard().finish(); });
    if (m_firstGood != nullptr) {
        m_firstGood->rows().finish(); // Its notes hold for the others too.
    }
    m_filter.noteIfNoRows(m_setup.sink);
}

void RecordVariables::refuseWhatNeverCame()
{
    const ColumnNames& columns = m_layout.columns;
    if (!m_unseen.empty()) {
        throw ColumnError(fmt::format("no column {}; {}", inQuotes(paths()[m_unseen.front()]), listColumns(columns)),
                          columns);
    }
    if (!m_anyKept && !m_filterAt.empty()) {
        return;
    }
    if (m_setup.choice.takesAllVariables() && m_layout.variables.empty()) {
        throw ColumnError("no field holds readings; " + listColumns(columns), columns);
    }
    m_layout.lacking = m_choice.lacking(m_layout.values);
    // A pattern that starts with a list's name has fitted fields that do not.
    std::erase_if(m_layout.lacking, [this](const std::string& item) {
        return std::ranges::count(m_listedRanks, m_choice.rankOf(item)) > 0 && isPattern(item);
    });
    refuseLackingVariables(m_layout, m_medium);
}

} // namespace tidemark
