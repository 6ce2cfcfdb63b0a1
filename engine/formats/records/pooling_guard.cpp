#include "engine/formats/records/pooling_guard.h"

#include "engine/core/text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/variables.h"
#include "engine/formats/whole_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tidemark {

PoolingGuard::PoolingGuard(const ParserSetup& setup, const RecordSample& sample, std::vector<WatchedField> watched,
                           const ColumnNames& values)
    : m_fatal(isWholeInput(setup.medium)), m_readsOneVariable(setup.choice.variables.empty()),
      m_fields(sample.allFields()), m_outerFields(sample.outerFields), m_watched(std::move(watched)),
      m_watch(setup.watch ? setup.watch : std::make_shared<MixWatch>(setup.medium))
{
    for (std::size_t i = 0; i < m_watched.size() && m_fatal; ++i) {
        if (m_watched[i].kind == WatchedField::Kind::Label) {
            m_turns.try_emplace(i, m_watched[i].name);
        }
    }
    if (m_fatal) {
        return;
    }
    const bool oneNamesIt = m_readsOneVariable && std::ranges::count_if(m_watched, &WatchedField::namesReadings) == 1;
    for (std::size_t i = 0; i < m_watched.size(); ++i) {
        if (const WatchedField& field = m_watched[i]; field.isVariableMark) {
            m_unstated[i] = oneNamesIt && field.namesReadings ? std::string(VariableStatement::name) : field.name;
        }
    }
    if (m_readsOneVariable && setup.choice.values.empty() && !sample.numbered && values.size() == 1 &&
        !isPattern(values.front()) && !namesAnyReading(lastPartOf(values.front()))) {
        m_statement.add(VariableStatement::name, lastPartOf(values.front()));
    }
}

void PoolingGuard::refuse(const std::string& cause) const
{
    if (m_fatal) {
        throw ColumnError(cause, m_fields);
    }
    throw BadRow(cause);
}

void PoolingGuard::refuseSeveralVariables(std::string cause) const
{
    cause += "; or read each with --variables";
    if (m_fatal) {
        throw SeveralVariables(cause, m_fields);
    }
    throw BadRow(cause);
}

void PoolingGuard::refuseLabels(std::size_t field) const
{
    const Turns& turns = m_turns.at(field);
    const std::string name = inQuotes(m_watched[field].name);
    refuse(fmt::format("the records differ in {0} ({1}, {2}); give --station {0} if those are stations, choose one "
                       "with --where, or give --station none if all are one station",
                       name, inQuotes(turns.before), inQuotes(turns.last)));
}

void PoolingGuard::checkTurns(std::size_t field, std::string_view label, Time time, double reading)
{
    constexpr std::size_t mostChanges = 4096;
    const auto found = m_turns.find(field);
    if (found == m_turns.end()) {
        return;
    }
    Turns& turns = found->second;
    if (label = label.substr(0, maxNameBytes); label != turns.last) {
        turns.before = std::exchange(turns.last, std::string(label));
        ++turns.changes;
    }
    if (turns.judge.add(turns.last, time, reading)) {
        refuseLabels(field);
    }
    if (turns.changes > mostChanges) {
        m_turns.erase(found);
    }
}

void PoolingGuard::checkFields(std::span<const Picked> picked, std::optional<Time> time, double reading)
{
    for (std::size_t i = 0; i < m_watched.size(); ++i) {
        const WatchedField& field = m_watched[i];
        if (picked[i].texts.size() != 1 || picked[i].texts.front().empty()) {
            continue;
        }
        const std::string_view text = picked[i].texts.front();
        if (field.kind == WatchedField::Kind::Label) {
            checkTurns(i, text, time.value_or(Time()), reading);
        } else if (const std::string* const earlier = m_watch->findConflict(field, text, time)) {
            const std::string advice =
                field.namesStation()
                    ? adviceOnStations()
                    : fmt::format("choose one with --where {}, or if each is a station, add the field to --station",
                                  inQuotes(field.name + '=' + *earlier));
            const std::string cause = fmt::format("the records differ in {} ({}, {}); {}", inQuotes(field.name),
                                                  inQuotes(*earlier), inQuotes(text), advice);
            if (m_readsOneVariable && field.namesReadings) {
                refuseSeveralVariables(cause);
            }
            refuse(cause);
        }
    }
    if (!m_unstated.empty()) {
        stateMarks(picked);
    }
}

void PoolingGuard::stateMarks(std::span<const Picked> picked)
{
    for (auto mark = m_unstated.begin(); mark != m_unstated.end();) {
        if (const Picked& one = picked[mark->first]; one.texts.size() == 1 && !one.texts.front().empty()) {
            m_statement.add(mark->second, one.texts.front());
            mark = m_unstated.erase(mark);
        } else {
            ++mark;
        }
    }
}

void PoolingGuard::checkPlace(Location place, Time time, const ColumnNames& fields)
{
    if (m_watch->isOtherPlace(place, time)) {
        refuse(fmt::format("records of one time are at different places; give --station {} if each place is a station, "
                           "or --station none if all are one station",
                           inQuotes(fmt::format("{}", fmt::join(fields, ",")))));
    }
}

std::string PoolingGuard::adviceOnStations() const
{
    ColumnNames marks;
    for (const WatchedField& field : m_watched) {
        if (field.namesStation()) {
            marks.push_back(field.name);
        }
    }
    return fmt::format("name the fields that tell stations apart with --station ({}), or give --station none if all "
                       "are one station",
                       listColumns(marks));
}

void PoolingGuard::finish() const
{
    for (const auto& [field, turns] : m_turns) {
        if (turns.judge.showStations()) {
            refuseLabels(field);
        }
    }
    for (const WatchedField& field : m_watched) {
        if (m_watch->isInDoubt(field)) {
            refuse(fmt::format("the records differ in {}; {}", inQuotes(field.name), adviceOnStations()));
        }
    }
}

void PoolingGuard::cover(Spans& spans, std::string_view station, Span span)
{
    if (const auto known = spans.find(station); known != spans.end()) {
        known->second = {std::min(known->second.first, span.first), std::max(known->second.last, span.last)};
    } else {
        spans.emplace(station, span);
    }
}

void PoolingGuard::startSeries(bool inNewDocument)
{
    m_inSeries = true;
    for (const auto& [station, span] : std::exchange(m_current, {})) {
        cover(m_earlier, station, span);
    }
    if (inNewDocument) {
        m_earlier.clear();
    }
}

void PoolingGuard::checkSeries(std::string_view station, Time time)
{
    const auto earlier = m_earlier.find(station);
    if (earlier != m_earlier.end() && time >= earlier->second.first && time <= earlier->second.last) {
        refuse(fmt::format("several lists of records would be pooled as {}; name the fields that tell them apart with "
                           "--station, or choose one list with --where; beside the lists {}",
                           inQuotes(station), listColumns(m_outerFields)));
    }
    cover(m_current, station, {time, time});
}

} // namespace tidemark
