#include "engine/sources/playback/played_places.h"

#include <fmt/format.h>

namespace tidemark {

PlayedPlaces::PlayedPlaces(const std::vector<std::string>& inputs, SourceOutput& output) : m_output(output)
{
    const Resumption* const resumption = output.resumption();
    if (resumption == nullptr) {
        return;
    }
    std::map<std::uint32_t, std::uint32_t> timesNamed;
    for (const std::string& name : inputs) {
        const std::uint32_t checksum = laneInputOf(name);
        Input& input = m_inputs.emplace_back(Input{{checksum, Lane::firstPlayedPart + timesNamed[checksum]++}});
        if (const auto saved = resumption->bookmarks.find(input.lane); saved != resumption->bookmarks.end()) {
            input.saved = saved->second;
            ++m_resuming;
        }
        input.wasFollowed = std::ranges::any_of(resumption->bookmarks, [checksum](const auto& one) {
            return one.first.input == checksum && !one.first.isPlayed();
        });
    }
    m_hasResumed = m_resuming > 0;
}

bool PlayedPlaces::isInStore(const SourceStep& step, const std::string& series) const
{
    const auto& all = m_output.resumption()->series;
    const auto stored = all.find(std::string(withoutGroup(series)));
    return stored != all.end() && step.time <= stored->second.last;
}

bool PlayedPlaces::mark(const SourceStep& step, const MergedStreams& streams)
{
    Input& input = m_inputs[streams.stream()];
    Bookmark& reached = input.reached;
    if (const std::int64_t position = step.position.time_since_epoch().count(); position != reached.place) {
        reached = {position};
    }
    const Bookmark before = reached;
    ++reached.updates;
    if ((input.saved && std::tie(before.place, before.updates) < std::tie(input.saved->place, input.saved->updates)) ||
        (input.wasFollowed && step.kind == StepKind::Update && isInStore(step, streams.stationName()))) {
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
        input.wasFollowed = false;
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
