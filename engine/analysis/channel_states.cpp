#include "engine/analysis/channel_states.h"

#include "engine/analysis/saved_state.h"

namespace tidemark {

void addChannelStates(const ChannelStates& states, const std::string& key, AnalysisState& to)
{
    addPart(key, writeState([&](auto& archive) {
                archive(std::uint64_t{states.size()});
                for (const auto& [name, saved] : states) {
                    archive(name.variable, name.group, saved.keys, saved.state);
                }
            }),
            to);
}

ChannelStates findChannelStates(const AnalysisState& saved)
{
    const auto key = std::ranges::find_if(saved.keys, isChannelsKey);
    ChannelStates states;
    if (key != saved.keys.end()) {
        readState(bytesOfPart(saved, static_cast<std::size_t>(key - saved.keys.begin())), 0, [&](auto& archive) {
            std::uint64_t count = 0;
            for (archive(count); states.size() < count;) {
                auto& [name, own] = states.emplace_back();
                archive(name.variable, name.group, own.keys, own.state);
            }
        });
    }
    return states;
}

} // namespace tidemark
