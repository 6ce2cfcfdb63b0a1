#include "engine/sources/playback/recording_stream.h"

#include "engine/core/input_error.h"
#include "engine/recording/recording_cursor.h"

#include <algorithm>
#include <set>
#include <utility>

namespace tidemark {
namespace {

Layout layoutOf(const RecordingReader& reader, const ColumnChoice& choice)
{
    const RecordingSettings& settings = reader.settings();
    Layout layout{"Recording", {}, {settings.valueName.empty() ? "reading" : settings.valueName}, settings.unit, {}};
    if (!reader.progress().closed) {
        layout.notes.emplace_back("it was not closed, so its last moments may be missing");
    }
    if (settings.expiry) {
        layout.notes.push_back("it was made with --expire " + formatDuration(*settings.expiry) +
                               ": a replay repeats those withdrawals, and send leaves them out");
    }
    if (choice != ColumnChoice()) {
        layout.notes.emplace_back("a recording has no columns to choose from");
    }
    return layout;
}

class RecordingStream final : public UpdateStream {
public:
    RecordingStream(std::string path, ColumnChoice choice) : m_path(std::move(path)), m_choice(std::move(choice)) {}

    SourceInfo open(SourceLog& log) override
    {
        m_log = &log;
        m_cursor.emplace(m_reader.emplace(m_path), [this, &log](const std::string& loss, std::uint64_t updates) {
            if (m_losses.insert(loss).second) { // A loop passes the same damage again and again.
                log.report(LostUpdates{updates});
                log.report(SkippedRow{m_path + ": " + loss});
            }
        });
        SourceInfo info;
        info.layout = layoutOf(*m_reader, m_choice);
        for (const std::string& note : info.layout.notes) {
            log.report(SourceNote{m_path + ": " + note});
        }
        tellOfDamage();
        if (m_reader->progress().updates == 0) {
            throw InputError(m_path + ": nothing usable: " +
                             (m_reader->hasLostCount() ? "none of its updates can be read" : "no update was recorded"));
        }
        RecordingReader::Outline outline = m_reader->outline(mostLandmarks / 2);
        m_landmarks = std::move(outline.positions);
        info.overview = std::make_shared<Overview>(std::move(outline.overview));
        info.totalUpdates = m_reader->progress().updates;
        info.seekable = true;
        return info;
    }

    std::vector<Time> landmarks() const override { return m_landmarks; }
    void rewind(Time position) override { m_cursor->rewind(position); }
    void rewindWithState(Time position, const std::vector<std::string>& keys) override
    {
        m_cursor->rewind(position, keys);
    }

    bool mayReset() const override { return true; }

    std::vector<Alert> alertsBeforeStart(std::size_t most) override
    {
        return m_reader->alertsBefore(m_cursor->startChunk(), most);
    }

    std::optional<SourceStep> next() override
    {
        m_step = m_cursor->next();
        if (m_reader->damage() != m_toldDamage) {
            tellOfDamage();
        }
        if (m_step == nullptr) {
            return std::nullopt;
        }
        return SourceStep{.time = m_step->time,
                          .station = m_step->station,
                          .count = m_step->count,
                          .kind = m_step->kind,
                          .position = m_step->position,
                          .marks = m_step->marks,
                          .width = m_cursor->readings().width(),
                          .correctedTime = m_step->correctedTime};
    }

    std::optional<Attachment> attachment() override
    {
        std::optional<Attachment> found = m_cursor->attachment();
        const std::string loss = m_step->kind == StepKind::Alert
                                     ? "it is damaged: an alert is lost"
                                     : "it is damaged: what the forecast, the checks and the predictor had learnt is "
                                       "lost until the next keyframe";
        if (!found && m_losses.insert(loss).second) {
            m_log->report(SourceNote{m_path + ": " + loss});
        }
        return found;
    }

    OutputNames outputNames() const override { return m_reader->outputNames(); }
    OutputRow outputs() const override { return {m_cursor->outputNames(), m_cursor->outputs()}; }
    void read(ReadingRoom room) override { room.fill(m_cursor->readings()); }
    std::string stationName(StationId station) const override { return m_cursor->stationName(station); }
    std::uint64_t numbering() const override { return m_cursor->numbering(); }

private:
    /// A loss that changes the rows is reported as a bad row, so that --strict fails on it.
    void tellOfDamage()
    {
        const RecordingReader::Damage damage = m_reader->damage();
        const RecordingReader::Damage told = std::exchange(m_toldDamage, damage);
        if (damage.any && !told.any) {
            m_log->report(
                SourceNote{m_path + ": it is damaged; the replay recovers all that it does not report as lost"});
        }
        if (damage.lostSettings && !told.lostSettings) {
            m_log->report(
                SkippedRow{m_path + ": it is damaged: its quantiles, the value's name and the unit are lost"});
        }
        if (damage.lostNames && !told.lostNames) {
            m_log->report(
                SkippedRow{m_path + ": it is damaged: a station whose name is lost is called \"(lost name N)\""});
        }
    }

    std::string m_path;
    ColumnChoice m_choice;
    std::optional<RecordingReader> m_reader;
    std::optional<RecordingCursor> m_cursor;
    SourceLog* m_log = nullptr;
    const RecordedStep* m_step = nullptr;
    std::vector<Time> m_landmarks;
    std::set<std::string> m_losses;
    RecordingReader::Damage m_toldDamage;
};

} // namespace

std::unique_ptr<UpdateStream> createRecordingStream(const std::string& path, const ColumnChoice& choice)
{
    return std::make_unique<RecordingStream>(path, choice);
}

Layout inspectRecording(const std::string& path, const ColumnChoice& choice)
{
    return layoutOf(RecordingReader(path), choice);
}

} // namespace tidemark
