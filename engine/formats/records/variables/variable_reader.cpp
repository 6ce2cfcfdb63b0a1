#include "engine/formats/records/variables/variable_reader.h"

#include <algorithm>

namespace tidemark {

std::size_t SharedPaths::placeOf(const std::string& path, bool holdsReadings)
{
    const auto [known, isNew] = m_places.try_emplace(path, m_paths.size());
    if (isNew) {
        m_paths.push_back(path);
        m_holdsReadings.push_back(holdsReadings);
    }
    return known->second;
}

std::vector<std::size_t> SharedPaths::placesOf(const ColumnNames& paths)
{
    std::vector<std::size_t> places(paths.size());
    std::ranges::transform(paths, places.begin(), [this](const std::string& path) { return placeOf(path); });
    return places;
}

VariableReader::VariableReader(const ParserSetup& setup, const RecordSample& sample, SharedPaths& paths)
    : m_name(setup.choice.variables.front()), m_rows(setup, sample), m_picked(m_rows.paths().size())
{
    for (std::size_t path = 0; path < m_picked.size(); ++path) {
        m_places.push_back(paths.placeOf(m_rows.paths()[path], m_rows.holdsReadings(path)));
    }
}

bool VariableReader::isIn(std::span<const Picked> picked) const
{
    return std::ranges::any_of(std::span(m_places).first(m_rows.valueCount()),
                               [picked](std::size_t place) { return picked[place].hits > 0; });
}

void VariableReader::read(RecordReader::Record record)
{
    for (std::size_t path = 0; path < m_places.size(); ++path) {
        m_picked[path] = record.picked[m_places[path]];
    }
    record.picked = m_picked;
    m_rows.read(record);
}

std::string_view VariableReader::unit() const
{
    const std::span<const Unit> units = m_rows.roles().units.ofRow();
    return !units.empty() && units.front() ? units.front().symbol() : m_rows.layout().unit;
}

} // namespace tidemark
