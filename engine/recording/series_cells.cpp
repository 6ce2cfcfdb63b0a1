#include "engine/recording/series_cells.h"

#include <numeric>

namespace tidemark {
namespace {

void addText(NameParts::Texts& texts, std::string_view text)
{
    texts.text += text;
    texts.lengths.push_back(static_cast<std::uint32_t>(text.size()));
}

std::vector<std::string_view> cutUp(std::string_view text, std::span<const std::uint32_t> lengths)
{
    std::vector<std::string_view> parts;
    for (const std::uint32_t length : lengths) {
        parts.push_back(text.substr(0, length));
        text.remove_prefix(length);
    }
    return parts;
}

/// There are none, or one for each name.
NameParts::Texts takeTexts(StoredRow& row, std::size_t names)
{
    NameParts::Texts texts{row.text(), {}};
    row.array(texts.lengths);
    if ((!texts.lengths.empty() && texts.lengths.size() != names) || SeriesName::isPacked(texts.text) ||
        std::accumulate(texts.lengths.begin(), texts.lengths.end(), std::size_t{0}) != texts.text.size()) {
        throwDamaged("the variables or groups do not fit their chunk");
    }
    return texts;
}

} // namespace

NameParts::NameParts(const Chunk& chunk)
{
    for (const std::string_view packed : cutUp(chunk.names, chunk.nameLengths)) {
        const SeriesName name = SeriesName::unpack(packed);
        addText(stations, name.station);
        addText(variables, name.variable);
        addText(groups, name.group.value_or(""));
    }
}

void NameParts::addOthers(CellEncoder& cells) const
{
    for (const Texts* const texts : {&variables, &groups}) {
        cells.text(texts->text).array(texts->lengths, Packing::CompressedByPlanes);
    }
}

void takeOtherNames(StoredRow& row, Chunk& chunk)
{
    const NameParts::Texts variableTexts = takeTexts(row, chunk.nameLengths.size());
    const NameParts::Texts groupTexts = takeTexts(row, chunk.nameLengths.size());
    if (variableTexts.lengths.empty() || groupTexts.lengths.empty()) {
        return;
    }
    const NameParts::Texts stationTexts{std::exchange(chunk.names, {}), std::exchange(chunk.nameLengths, {})};
    const std::vector<std::string_view> stations = cutUp(stationTexts.text, stationTexts.lengths);
    const std::vector<std::string_view> variables = cutUp(variableTexts.text, variableTexts.lengths);
    const std::vector<std::string_view> groups = cutUp(groupTexts.text, groupTexts.lengths);
    for (std::size_t i = 0; i < stations.size(); ++i) {
        chunk.addName(SeriesName{stations[i], variables[i], groups[i]}.packed());
    }
}

void addLocations(const Chunk& chunk, CellEncoder& cells)
{
    std::vector<std::uint32_t> gaps;
    std::vector<float> degrees;
    std::uint32_t gap = 0;
    for (const RecordedStep& step : chunk.steps) {
        ++gap;
        if (step.location) {
            gaps.push_back(std::exchange(gap, 0) - 1);
            degrees.insert(degrees.end(), {step.location->latitude, step.location->longitude});
        }
    }
    cells.array(gaps, Packing::CompressedByPlanes).array(degrees, Packing::Compressed);
}

void takeLocations(StoredRow& row, Chunk& chunk)
{
    std::vector<std::uint32_t> gaps;
    std::vector<float> degrees;
    row.array(gaps);
    row.array(degrees);
    if (degrees.size() != 2 * gaps.size() ||
        std::accumulate(gaps.begin(), gaps.end(), gaps.size()) > chunk.steps.size()) {
        throwDamaged("the locations do not fit their chunk");
    }
    std::size_t step = 0;
    for (std::size_t i = 0; i < gaps.size(); ++i, ++step) {
        step += gaps[i];
        chunk.steps[step].location =
            Location::of(static_cast<double>(degrees[2 * i]), static_cast<double>(degrees[2 * i + 1]));
    }
}

} // namespace tidemark
