// The functions of EngineCore that match the sources that it is given with those that its store knows.

#include "engine/core/text.h"
#include "engine/formats/units/named_unit.h"
#include "engine/pipeline/engine_core.h"

#include <fmt/format.h>

namespace tidemark {

/// The source goes, and its stations stay.
void EngineCore::detach(SourceRunner& source)
{
    const SourceId id = source.id();
    stop({&source});
    collectBookmarks();
    takeSample();
    m_router.forgetSource(id);
    m_replayed.forget(id);
    awaitGpu();
    m_intake.remove(id);
}

/// Returns a message that says so.
std::string EngineCore::dropStoredSource(SourceId id)
{
    if (SourceRunner* const running = m_intake.find(id)) {
        detach(*running);
    }
    forgetStationsOf(id);
    dropEmptyChannels();
    const std::string title = m_store->sources.find(id)->title;
    std::erase_if(m_store->sources.all, [id](const StoredSource& source) { return source.id == id; });
    m_store->notesChanged();
    return title + " is no longer read as it was, so its stations have left the fleet";
}

/// Gives each spec that has no id a new one, and drops the stored sources that no spec goes on from or replaces.
std::vector<std::string> EngineCore::settleStoredSources(const std::vector<SourceSpec>& specs,
                                                         std::vector<SourceId>& ids)
{
    StoredSources& stored = m_store->sources;
    std::vector<SourceId> others;
    std::ranges::transform(stored.all, std::back_inserter(others), &StoredSource::id);
    std::erase_if(others, [&ids](SourceId id) { return std::ranges::count(ids, id) > 0; });

    std::vector<std::string> messages;
    std::map<SourceId, SourceId> unconfirmed;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        if (ids[i] == 0) {
            ids[i] = ++stored.lastId;
            stored.all.emplace_back(StoredSource{ids[i]}).describe(specs[i]);
        }
        const StoredSource& own = *stored.find(ids[i]);
        const auto replaced = std::ranges::find_if(
            others, [&](SourceId id) { return stored.find(id)->sharesAnInputWith(specs[i]) && id < own.id; });
        if (replaced != others.end()) {
            unconfirmed[own.id] = *replaced;
            others.erase(replaced);
        } else if (!own.sharesAnInputWith(specs[i])) {
            unconfirmed[own.id] = own.id;
            messages.push_back(fmt::format("{} goes on with the stations of {}", titleOf(specs[i]), own.title));
        }
    }
    m_store->unconfirmed.clear();
    for (const SourceId id : others) {
        messages.push_back(dropStoredSource(id));
    }
    for (const auto& [id, replaced] : unconfirmed) {
        if (SourceRunner* const running = id != replaced ? m_intake.find(replaced) : nullptr) {
            detach(*running);
        }
    }
    for (std::size_t i = 0; i < ids.size(); ++i) {
        if (SourceRunner* const running = m_intake.find(ids[i]);
            running != nullptr && (running->status().spec != specs[i] || running->failed())) {
            detach(*running);
        }
    }
    m_store->unconfirmed = std::move(unconfirmed);
    return messages;
}

/// Where it is not known which source a station came from, it belongs to this one.
void EngineCore::giveOrphansTo(SourceId source)
{
    for (Channel& channel : m_channels.all()) {
        for (StationId id = 0; id < channel.fleet.names().size(); ++id) {
            if (m_store->sources.find(channel.fleet.station(id).source) == nullptr) {
                channel.fleet.setSourceOf(id, source);
            }
        }
    }
}

void EngineCore::holdStoredUnits()
{
    std::exchange(m_store->units, m_units.join()).leave();
    const bool mayChangeUnit =
        std::ranges::any_of(m_store->unconfirmed, [](const auto& one) { return one.first != one.second; });
    const RecordingSettings& recorded = m_output.recording().store()->recorder().settings();
    std::vector<Variable> variables = recorded.variables;
    variables.push_back({"", recorded.unit});
    for (const Variable& variable : variables) {
        const Channel* const channel = m_channels.find({variable.name});
        const Unit unit = statedUnit(variable.name.empty() ? recorded.valueName : variable.name, variable.unit);
        if (unit && !mayChangeUnit && channel != nullptr && channel->fleet.known() > 0) {
            m_store->units.settle(unit, "the store", [] { return true; }, variable.name);
        }
    }
    m_store->units.pass();
}

std::shared_ptr<Resumption> EngineCore::resumptionOf(const StoredSource& stored, const SourceSpec& spec) const
{
    auto resumption = std::make_shared<Resumption>(Resumption{stored.bookmarks, stored.preambles});
    resumption->formerInputs = stored.sharesAnInputWith(spec) ? std::vector<std::uint32_t>() : stored.inputs;
    for (const StoredSource& other : m_store->sources.all) {
        for (const auto& [name, text] : other.preambles) {
            if (name.second == stationPreamble && other.id != stored.id && !other.sharesAnInputWith(spec)) {
                resumption->othersStations.push_back(text);
            }
        }
    }
    constexpr std::uint32_t mostCopied = 64;
    for (const Channel* const whole : m_channels.wholeFleets()) {
        const Fleet& fleet = whole->fleet;
        for (StationId id = 0; id < fleet.names().size(); ++id) {
            if (fleet.station(id).source == stored.id && !fleet.isForgotten(id)) {
                const bool isCopied = spec.columns.window || fleet.heldBy(id) <= mostCopied;
                resumption->series[SeriesName{fleet.names()[id], whole->name.variable}.packed()] = {
                    fleet.station(id).lastTime, isCopied ? fleet.readings().copyOf(id) : ReadingBuffer()};
            }
        }
    }
    return resumption;
}

std::vector<std::string> EngineCore::serveSources(std::vector<NewSource> sources)
{
    std::vector<SourceSpec> specs;
    std::ranges::transform(sources, std::back_inserter(specs), &NewSource::spec);
    std::vector<SourceId> ids = m_store->sources.match(specs);
    std::vector<std::string> messages = settleStoredSources(specs, ids);
    if (!ids.empty()) {
        giveOrphansTo(ids.front());
    }

    holdStoredUnits();
    m_settings.expectsSeveralSources = ids.size() > 1;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        if (StoredSource& own = *m_store->sources.find(ids[i]); m_intake.find(own.id) == nullptr) {
            own.dropOldFollowedInputs(specs[i]);
            takeExpiryOfPreset(specs[i]);
            startSource(own.id, specs[i], std::move(sources[i].source), resumptionOf(own, specs[i]));
            if (!m_store->unconfirmed.contains(own.id)) {
                own.describe(specs[i]);
            }
        }
    }
    followPresets();
    bindPredictorOutputs();
    m_store->notesChanged();
    commitStore();
    return messages;
}

/// Call it before the source's first step, which is when its columns are known.
void EngineCore::confirm(SourceRunner& source)
{
    drain();
    const SourceStatus status = source.status();
    const Layout& layout = status.info.layout;
    const SourceId replaced = m_store->unconfirmed.extract(source.id()).mapped();
    StoredSource& own = *m_store->sources.find(source.id());
    own.describe(status.spec);
    const std::vector<std::string> before = std::exchange(own.values, layout.values);
    m_store->notesChanged();
    if (replaced != source.id()) {
        source.note(dropStoredSource(replaced));
    } else if (layout.variables.empty() && !layout.values.empty() && !before.empty() &&
               !std::ranges::equal(before, layout.values, sameQuantity)) {
        forgetStationsOf(source.id());
        source.note(fmt::format("{} reads {} and not {}, so the earlier stations have left the fleet",
                                titleOf(status.spec), inQuotes(layout.values.front()), inQuotes(before.front())));
    }
}

} // namespace tidemark
