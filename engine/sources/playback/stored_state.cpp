#include "engine/sources/playback/stored_state.h"

#include "engine/recording/recording_cursor.h"
#include "engine/sources/playback/playback_control.h"

namespace tidemark {

void StoredState::run(SourceOutput& output)
{
    RecordingCursor cursor(m_reader,
                           [this](const std::string& loss, std::uint64_t) { m_findings.losses.push_back(loss); });
    cursor.rewind(Time::max());

    struct Known {
        StationId number = noStation;
        SourceId* source = nullptr;
    };
    std::vector<Known> known;
    std::uint64_t numbering = 0;
    for (const RecordedStep* step = nullptr; (step = cursor.next()) != nullptr;) {
        SourceStep sent{.time = step->time,
                        .count = step->count,
                        .kind = step->kind == StepKind::Update ? StepKind::WarmUp : step->kind,
                        .position = step->position,
                        .marks = step->marks,
                        .width = cursor.readings().width(),
                        .correctedTime = step->correctedTime,
                        .location = cursor.location()};
        if (hasAttachment(step->kind)) {
            std::optional<Attachment> attachment = cursor.attachment();
            if (!attachment) {
                m_findings.losses.emplace_back("it is damaged: an alert, or what had been learnt, is lost");
                continue;
            }
            output.playback()->addAttachment(*std::move(attachment));
            sent.marks.catchingUp = true; // An alert is then only listed.
        } else if (namesAStation(step->kind)) {
            if (std::exchange(numbering, cursor.numbering()) != cursor.numbering() || output.renumberStations()) {
                known.clear();
            }
            known.resize(std::max<std::size_t>(known.size(), step->station + 1));
            Known& series = known[step->station];
            if (series.number == noStation) {
                const std::string& name = cursor.stationName(step->station);
                series = {output.station(name), &m_findings.sources[std::string(withoutGroup(name))]};
            }
            sent.station = series.number;
            *series.source = step->source != 0 ? step->source : *series.source;
        }
        if (!output.send(sent, [&cursor](ReadingRoom room) { room.fill(cursor.readings()); })) {
            return;
        }
    }
}

} // namespace tidemark
