#include "engine/sources/playback/playback.h"

#include "engine/core/input_error.h"
#include "engine/formats/units/named_unit.h"
#include "engine/formats/units/unit_text.h"
#include "engine/sources/merged_variables.h"
#include "engine/sources/own_options.h"
#include "engine/sources/playback/last_updates.h"
#include "engine/sources/playback/playback_control.h"
#include "engine/sources/playback/seeking.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace tidemark {
namespace {

/// Sets the pace at which playing takes a minute, and no silence takes more than a small share of it.
void paceForAMinute(const std::vector<Time>& landmarks, SourceInfo& info)
{
    std::vector<double> gaps;
    for (std::size_t i = 1; i < landmarks.size(); ++i) {
        if (landmarks[i] > landmarks[i - 1]) {
            gaps.push_back(toSeconds(elapsed(landmarks[i - 1], landmarks[i])));
        }
    }
    if (gaps.empty()) {
        info.naturalSpeed = 1;
        return;
    }
    const double share = std::max(1.0 / 30, 3.0 / static_cast<double>(gaps.size()));
    // Cutting silences shortens the whole and so the share, until the two settle.
    double longest = toSeconds(Duration::max() / 2);
    double total = 0;
    for (int round = 0; round < 100; ++round) {
        total = std::transform_reduce(gaps.begin(), gaps.end(), 0.0, std::plus(),
                                      [&](double gap) { return std::min(gap, longest); });
        longest = std::min(longest, total * share);
    }
    info.naturalSpeed = total / 60;
    info.longestSilence = std::chrono::ceil<Duration>(std::chrono::duration<double>(longest));
}

std::optional<TimeSpan> loopOf(SourceOutput& output)
{
    return output.playback() != nullptr ? output.playback()->loop() : std::nullopt;
}

UnitConversion conversionOf(Unit unit, const std::string& variable, const std::string& input, SourceLog& log)
{
    if (!unit) {
        return {};
    }
    try {
        const UnitTurn::Answer answer = log.unitTurn().settle(unit, input, [&log] { return log.stopping(); }, variable);
        if (!answer.note.empty()) {
            log.report(SourceNote{input + ": " + answer.note});
        }
        return {unit, answer.leading};
    } catch (const UnitConflict& conflict) {
        throw InputError(input + ": " + conflict.what());
    }
}

/// For a stream that has one unit throughout for each variable, such as a recording.
Conversions conversionsOf(const SourceInfo& info, const std::string& input, SourceLog& log)
{
    Conversions conversions;
    const auto add = [&](const std::string& variable, Unit unit) {
        if (const UnitConversion conversion = conversionOf(unit, variable, input, log); conversion.changesReadings()) {
            conversions.emplace(variable, conversion);
        }
    };
    if (const Layout& layout = info.layout; !info.convertsUnits) {
        add({}, statedUnit(layout.values.empty() ? "" : layout.values.front(), layout.unit));
        for (const Variable& variable : layout.variables) {
            add(variable.name, statedUnit(variable.name, variable.unit));
        }
    }
    return conversions;
}

void takeLeadingUnits(const UnitTurn& turn, Layout& layout)
{
    if (const Unit leading = turn.unit()) {
        layout.unit = leading.symbol();
    }
    for (Variable& variable : layout.variables) {
        if (const Unit leading = turn.unit(variable.name)) {
            variable.unit = leading.symbol();
        }
    }
}

} // namespace

Playback::Playback(SourceSpec spec, Streams streams) : m_spec(std::move(spec)), m_streams(std::move(streams))
{
    for (const std::string& input : m_spec.inputs) {
        const ColumnChoice choice = OwnOptions(input, m_spec.columns).choice;
        m_windows.push_back(choice.window.value_or(0));
        m_chosenEach = m_chosenEach || choice.values != m_spec.columns.values;
    }
    m_windows.resize(m_streams.size());
}

SourceInfo Playback::openAll(SourceLog& log)
{
    SourceInfo all;
    all.naturalSpeed = 0;
    all.totalUpdates = 0;
    all.seekable = true;
    std::vector<Time> landmarks;
    std::string unit;
    bool toldOfUnits = false;
    m_conversions.clear();
    for (const std::unique_ptr<UpdateStream>& stream : m_streams) {
        log.report(OpeningInput{static_cast<std::size_t>(&stream - m_streams.data()), m_streams.size()});
        const SourceInfo info = stream->open(log);
        const std::size_t input = m_conversions.size();
        m_conversions.push_back(
            conversionsOf(info, input < m_spec.inputs.size() ? titleOf({{m_spec.inputs[input]}, {}, {}}) : "", log));
        if (const auto note = noteOfUnknownUnit(unit, info.layout.unit); note && !std::exchange(toldOfUnits, true)) {
            log.report(SourceNote{*note});
        }
        unit = unit.empty() ? info.layout.unit : unit;
        if (all.layout.format.empty()) {
            all.layout = info.layout;
        } else if (!all.layout.variables.empty() || !info.layout.variables.empty()) {
            for (const std::string& note : mergeVariables(all.layout, info.layout, m_spec.columns.variables)) {
                log.report(SourceNote{note});
            }
        } else if (!std::ranges::equal(all.layout.values, info.layout.values, sameQuantity) && !m_chosenEach) {
            log.report(SourceNote{
                fmt::format(R"(the inputs' readings are in different columns, "{}" and "{}", and share one index)",
                            fmt::join(all.layout.values, ","), fmt::join(info.layout.values, ","))});
        }
        if (plainUnit(all.layout.unit) != plainUnit(info.layout.unit)) {
            all.layout.unit.clear();
        }
        all.seekable = all.seekable && info.seekable;
        all.overviews = m_streams.size() == 1 && m_conversions.back().empty() ? info.overviews : nullptr;
        all.naturalSpeed = std::max(all.naturalSpeed, info.naturalSpeed);
        all.totalUpdates = all.totalUpdates && info.totalUpdates ? std::optional(*all.totalUpdates + *info.totalUpdates)
                                                                 : std::nullopt;
        std::ranges::copy(stream->landmarks(), std::back_inserter(landmarks));
    }
    log.unitTurn().pass();
    takeLeadingUnits(log.unitTurn(), all.layout);
    if (!landmarks.empty()) {
        std::ranges::sort(landmarks);
        all.span = {landmarks.front(), landmarks.back()};
        paceForAMinute(landmarks, all);
    }
    return all;
}

void Playback::run(SourceOutput& output)
{
    PlaybackControl* const control = output.playback();
    SourceInfo info = openAll(output);
    MergedStreams streams(m_streams, output, m_windows, m_conversions);
    if (info.seekable && info.span && !info.overviews && control != nullptr && control->wantsOverview()) {
        info.overviews = std::make_shared<Overviews>(overviewsOf(streams, *info.span, output));
        streams.rewind(Time::min());
    }
    // No seek can interrupt this, since one is taken only once the info has been reported.
    introduceOutputs(info.span ? info.span->first : Time(), streams, output);
    output.report(info);

    bool anyPlayed = false;
    PlayedPlaces places(m_spec.inputs, output);
    bool seeks = m_spec.from && !places.hasResumed();
    for (Time target = m_spec.from.value_or(Time::min()); !output.stopping(); seeks = true) {
        std::uint64_t updates = 0;
        const bool atEnd =
            (!seeks || skipTo(target, info.seekable, streams, output)) && playOn(streams, places, output, updates);
        if (atEnd && updates == 0 && !anyPlayed) {
            throw InputError(titleOf(m_spec) + ": nothing usable: " + whyNothingPlayed(info));
        }
        anyPlayed = true;
        places.tellOfSkipped();
        places.stopResuming();
        // A loop without updates would go round as fast as it can, so it ends instead.
        const std::optional<TimeSpan> loop = loopOf(output);
        const bool again = atEnd && loop && (updates > 0 || !seeks || target != loop->first);
        if (control == nullptr || (atEnd && !again && !(info.seekable && control->waitForSeek()))) {
            return;
        }
        target = control->takeSeek().value_or(loop ? loop->first : Time::min());
    }
}

bool Playback::playOn(MergedStreams& streams, PlayedPlaces& places, SourceOutput& output, std::uint64_t& updates) const
{
    for (const SourceStep* step = nullptr; (step = streams.peek()) != nullptr; streams.pop()) {
        const std::optional<TimeSpan> loop = loopOf(output);
        if (step->position > (loop ? loop->last : m_spec.to.value_or(Time::max()))) {
            break;
        }
        streams.renumberStations();
        // What lies before --from was part of the state that the store began with.
        const bool isEarly = places.hasResumed() && m_spec.from && step->position < *m_spec.from;
        // A step with an attachment is not always sent, so it cannot be counted.
        const bool isNew =
            hasAttachment(step->kind) ? !places.isResuming(streams.stream()) : !isEarly && places.isNew(*step, streams);
        if (isNew ? !sendNext(*step, streams, output) : output.stopping()) {
            return false;
        }
        updates += step->kind == StepKind::Update ? 1 : 0;
    }
    return true;
}

std::string Playback::whyNothingPlayed(const SourceInfo& info) const
{
    if (info.totalUpdates == 0U) {
        return fmt::format("no good row {}has a reading{}{}",
                           m_spec.columns.where.empty() ? "" : "that matches --where ",
                           info.layout.values.empty() ? "" : " in ", fmt::join(info.layout.values, ", "));
    }
    if (!m_spec.from && !m_spec.to) {
        return "none of its updates can be read";
    }
    const std::string extent =
        info.span ? fmt::format("; it runs from {} to {}", formatTime(info.span->first), formatTime(info.span->last))
                  : "";
    return "no update lies within --from and --to" + extent;
}

} // namespace tidemark
