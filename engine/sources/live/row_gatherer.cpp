#include "engine/sources/live/row_gatherer.h"

#include "engine/formats/name_check.h"
#include "engine/sources/files/data_files.h"

#include <fmt/format.h>

namespace tidemark {

void RowGatherer::begin(const Origin& origin, std::size_t bytes)
{
    m_origin = origin;
    m_gathered.bytes += bytes;
    if (m_gathered.updates.empty()) {
        m_gathered.arrived = WallClock::now();
        m_gathered.arrivalTime = std::chrono::system_clock::now();
    }
}

void RowGatherer::flush()
{
    if (!m_gathered.updates.empty() || m_gathered.bytes > 0 || !m_gathered.marks.empty()) {
        m_output.deliver(m_gathered);
        m_gathered.clear();
        m_placeIsMarked = false;
    }
}

void RowGatherer::readFrom(LanePlace* place)
{
    m_place = m_output.resumption() != nullptr ? place : nullptr;
    m_placeIsMarked = false;
}

void RowGatherer::mark(Lane lane, std::optional<Bookmark> bookmark)
{
    if (m_output.resumption() != nullptr) {
        m_gathered.marks.push_back({m_gathered.updates.size(), lane, bookmark});
        m_placeIsMarked = false;
    }
}

/// Call it before the row is gathered. Returns false if an earlier run has applied it.
bool RowGatherer::countInLane()
{
    const bool isNew = !m_place->isCatchingUp();
    if (isNew && !m_placeIsMarked) {
        mark(m_place->lane, m_place->bookmark);
        m_placeIsMarked = true;
    }
    if (isNew) {
        ++m_gathered.marks.back().updatesAfter;
    }
    ++m_place->bookmark.updates;
    return isNew;
}

bool RowGatherer::repeatsStore(const Row& row, Readings readings) const
{
    const auto& all = m_output.resumption()->series;
    const auto stored = all.find(SeriesName{row.station, row.variable}.packed());
    if (stored == all.end() || row.time) {
        return stored != all.end() && *row.time <= stored->second.last;
    }
    // Without a time, only a message that a broker has retained is known to be old.
    const Readings held = stored->second.values;
    return m_origin.age == Age::Backlog && readings.size() <= held.size() &&
           readings.values() == held.subspan(held.size() - readings.size(), readings.size()).values();
}

void RowGatherer::describe(const Layout* layout)
{
    if (layout != nullptr && *layout != m_layout) {
        m_layout = *layout;
        m_output.describe(m_layout);
    }
}

void RowGatherer::row(const Row& row)
{
    const bool isOdd = row.named && mayHaveOddCharacters(row.station);
    if (row.named && !isOdd && !row.group && !m_hasVariables) {
        add(row);
        return;
    }
    Row whole = row;
    whole.station = row.named || m_origin.station.empty() ? row.station : m_origin.station;
    std::string plainStation;
    if (isOdd) {
        whole.station = plainStation = plainName(row.station);
    }
    std::string plainGroup;
    if (row.group && mayHaveOddCharacters(*row.group)) {
        whole.group = plainGroup = plainName(*row.group);
    }
    if (m_hasVariables && row.variable.empty()) {
        whole.variable = m_variableChoice.nameOfUnnamed();
    }
    add(whole);
}

/// The row has its final names.
void RowGatherer::add(const Row& row)
{
    checkRow(row);
    if (!row.statedVariable.empty()) {
        checkStatement(row);
    }
    const Readings readings = row.units.empty() ? row.readings : converted(row);
    if (m_hasVariables) {
        meetVariable(row);
    }
    const bool isNewInLane = m_place == nullptr || countInLane();
    if (!isNewInLane && !m_place->judgesAgain) {
        return;
    }
    const bool isNew = isNewInLane && !(m_mayRepeatStore && repeatsStore(row, readings));
    if (row.location.place) {
        m_output.located({row.station, row.time, *row.location.place});
    } else if (row.location.isImpossible && isNew) {
        m_output.report(MissingReadings{1});
        if (!std::exchange(m_hasToldOfLocation, true)) {
            note(impossibleLocationNote(row.station));
        }
    }
    m_anyUsable = m_anyUsable || row.readings.empty() || row.readings.anyFinite();
    const bool inPlace = row.inPlace && readings.bytes().data() == row.readings.bytes().data();
    m_gathered.add(row.series(), row.time ? row.time : m_origin.time, readings, inPlace);
    m_gathered.updates.back().location = row.location.place;
    m_gathered.updates.back().kind = m_origin.age == Age::ReadBefore ? StepKind::WarmUp : StepKind::Update;
    m_gathered.updates.back().marks.catchingUp = m_origin.age != Age::Fresh;
    if (!isNew) {
        m_gathered.updates.back().kind = StepKind::Silent;
        m_gathered.updates.back().order = Order::ReadBefore;
    }
    if (m_output.hasSlidingWindow()) {
        m_gathered.identities.push_back(identityOf(row));
    }
    constexpr std::size_t mostUpdates = 4096;
    if (m_gathered.updates.size() >= mostUpdates || m_gathered.readings.size() >= maxUpdateReadings * sizeof(float)) {
        flush();
    }
}

void RowGatherer::checkStatement(const Row& row)
{
    const auto last = m_statements.find(row.variable);
    if (last == m_statements.end() || last->second != row.statedVariable) {
        m_output.requireAgreement(row);
        if (last != m_statements.end() || m_statements.size() < maxVariables) {
            m_statements[std::string(row.variable)] = row.statedVariable;
        }
    }
}

/// A variable is described before its first update is delivered.
void RowGatherer::meetVariable(const Row& row)
{
    if (m_variables.size() < maxVariables && !m_variables.contains(row.variable)) {
        const std::string& name = *m_variables.emplace(row.variable).first;
        m_output.describeVariable({name, row.units.empty() ? "" : std::string(row.units.front().symbol())});
    }
}

/// Throws UnitConflict, which makes the row a bad one.
Readings RowGatherer::converted(const Row& row)
{
    if (!m_converter) {
        m_converter.emplace(m_output.unitTurn(), m_output.stop(), [this](const std::string& text) { note(text); });
    }
    const std::size_t unitsBefore = m_converter->unitsMet();
    const Readings readings = m_converter->convert(row, m_output.title());
    if (m_converter->unitsMet() > unitsBefore) {
        m_output.describeUnit();
    }
    return readings;
}

void RowGatherer::badRow(std::size_t line, std::string_view cause)
{
    if (m_origin.age == Age::ReadBefore || (m_place != nullptr && m_place->isCatchingUp())) {
        return;
    }
    flush(); // Even if the bad row is fatal, the rows before it are delivered.
    m_output.report(SkippedRow{fmt::format("{}:{}: {}", m_origin.name, line, cause)});
}

} // namespace tidemark
