#include "engine/sources/playback/played_places.h"

#include <fmt/format.h>

namespace tidemark {

PlayedPlaces::PlayedPlaces(const std::vector<std::string>& inputs, SourceOutput& output) : m_output(output)
{
    const Resumption* const resumption = output.resumption();
    std::map<std::uint32_t, std::uint32_t> timesNamed;
    for (const std::string& name : resumption != nullptr ? std::span(inputs) : std::span<const std::string>()) {
        const std::uint32_t checksum = laneInputOf(name);
        Input& input = m_inputs.emplace_back(Input{{checksum, timesNamed[checksum]++}});
        if (const auto saved = resumption->bookmarks.find(input.lane); saved != resumption->bookmarks.end()) {
            input.saved = saved->second;
            ++m_resuming;
        }
    }
    m_hasResumed = m_resuming > 0;
}

bool PlayedPlaces::mark(const SourceStep& step, Input& input)
{
    Bookmark& reached = input.reached;
    if (const std::int64_t position = step.position.time_since_epoch().count(); position != reached.place) {
        reached = {position};
    }
    const Bookmark before = reached;
    ++reached.updates;
    if (input.saved && std::tie(before.place, before.updates) < std::tie(input.saved->place, input.saved->updates)) {
        m_skipped += step.kind == StepKind::Update ? 1 : 0;
        return false;
    }
    if (input.saved) {
        input.saved.reset();
        if (--m_resuming == 0) {
            tellOfSkipped();
        }
    }
    m_output.mark(std::array{Mark{0, input.lane, before, 1}});
    return true;
}

void PlayedPlaces::stopResuming()
{
    for (Input& input : m_inputs) {
        input.saved.reset();
    }
}

void PlayedPlaces::tellOfSkipped()
{
    if (const std::uint64_t skipped = std::exchange(m_skipped, 0); skipped > 0) {
        m_output.report(
            SourceNote{fmt::format("updates that lie before the store's end and are not played again: {}", skipped)});
    }
}

} // namespace tidemark
