#include "engine/sources/playback/seeking.h"

#include "engine/sources/playback/last_updates.h"
#include "engine/sources/playback/playback_control.h"

#include <algorithm>
#include <deque>

namespace tidemark {
namespace {

bool sendAttachment(const Attachment& attachment, const SourceStep& step, SourceOutput& output)
{
    PlaybackControl* const control = output.playback();
    if (control == nullptr) {
        return true;
    }
    control->addAttachment(attachment);
    const bool sent = output.send({.time = step.position, .kind = step.kind, .marks = step.marks}, {});
    if (!sent) {
        control->dropLastAttachment();
    }
    return sent;
}

bool sendOutputNames(const OutputNames& names, Time position, SourceOutput& output)
{
    const bool sent = sendAttachment(names, {.time = position, .kind = StepKind::OutputNames}, output);
    if (sent) {
        output.playback()->outputs().setNames(names.present);
    }
    return sent;
}

/// Where the recorded run had no predictor, the names stay as they are, with empty cells.
bool sendWithOutputs(const SourceStep& step, MergedStreams& streams, SourceOutput& output)
{
    OutputRing& ring = output.playback()->outputs();
    const OutputRow row = streams.outputs();
    if (!row.names.empty() && !std::ranges::equal(row.names, ring.names())) {
        OutputNames names = streams.outputNames();
        names.present.assign(row.names.begin(), row.names.end());
        if (!sendOutputNames(names, step.position, output)) {
            return false;
        }
    }
    ring.stage(row.values);
    const bool sent = output.send(step, [&streams](ReadingRoom room) { streams.read(room); });
    ring.stage({});
    return sent;
}

/// Only a window lists the alerts that lie before the target.
bool listsEarlierAlerts(SourceOutput& output)
{
    return output.playback() != nullptr && output.playback()->wantsOverview();
}

/// Plays everything before `target` at once and without results, so that the analysis can learn from it.
bool warmUp(Time target, Time position, MergedStreams& streams, SourceOutput& output)
{
    for (const SourceStep* next = nullptr; (next = streams.peek()) != nullptr && next->position < target;
         streams.pop()) {
        streams.renumberStations();
        SourceStep step = *next;
        step.kind = step.kind == StepKind::Update ? StepKind::WarmUp : step.kind;
        step.marks.catchingUp = step.marks.catchingUp || step.kind == StepKind::Alert;
        step.position = position;
        if (!sendNext(step, streams, output)) {
            return false;
        }
    }
    return true;
}

} // namespace

void introduceOutputs(Time position, const MergedStreams& streams, SourceOutput& output)
{
    if (output.playback() == nullptr || !streams.hasOutputs()) {
        return;
    }
    if (streams.passesOutputs()) {
        sendOutputNames(streams.outputNames(), position, output);
    } else {
        output.report(SourceNote{"the recorded outputs of a predictor are left out, because other inputs, --window or "
                                 "another unit change the fleet"});
    }
}

bool sendNext(const SourceStep& step, MergedStreams& streams, SourceOutput& output)
{
    if (hasAttachment(step.kind)) {
        const std::optional<Attachment> attachment = streams.attachment();
        return !attachment || sendAttachment(*attachment, step, output);
    }
    if (const WindowView* const window = streams.window()) {
        return output.sendWindow(step, *window);
    }
    if (streams.passesOutputs() && output.playback() != nullptr) {
        return sendWithOutputs(step, streams, output);
    }
    return output.send(step, [&streams](ReadingRoom room) { streams.read(room); });
}

bool skipTo(Time target, bool seekable, MergedStreams& streams, SourceOutput& output)
{
    const std::vector<std::string> stateKeys =
        output.playback() != nullptr ? output.playback()->stateKeys() : std::vector<std::string>();
    if (seekable) {
        streams.rewind(target, stateKeys);
    }
    std::deque<Attachment> alerts;
    const auto keep = [&alerts](const Attachment& alert) {
        alerts.push_back(alert);
        if (alerts.size() > mostAlertsListed) {
            alerts.pop_front();
        }
    };
    if (listsEarlierAlerts(output)) {
        std::ranges::for_each(streams.alertsBeforeStart(mostAlertsListed), keep);
    }
    // Start at the first step, so as not to wait through the time before it.
    const SourceStep* const first = streams.peek();
    const Time position = first != nullptr ? std::max(target, first->position) : target;

    // Gathering is the quick way. A warm-up takes over where the last updates are not enough.
    LastUpdates state;
    const bool mayGather = stateKeys.empty() && !output.limits().memory.isSet();
    if (mayGather && !state.gather(streams, target, output, true, keep)) {
        return false;
    }
    const SourceStep earlierAlert{.time = position, .kind = StepKind::Alert, .marks = {.catchingUp = true}};
    return output.send({position, 0, 0, StepKind::Reset}, {}) &&
           std::ranges::all_of(alerts,
                               [&](const Attachment& alert) { return sendAttachment(alert, earlierAlert, output); }) &&
           state.send(output, position) && warmUp(target, position, streams, output);
}

} // namespace tidemark
