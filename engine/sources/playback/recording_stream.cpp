#include "engine/sources/playback/recording_stream.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/recording/recording_cursor.h"
#include "engine/sources/files/data_files.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace tidemark {
namespace {

struct ChosenVariable {
    /// Empty if it was recorded without a name.
    std::string recorded;
    /// As the user spells it.
    Variable played;
};

/// A recording of one variable without a name has one here only if the user asks for variables.
std::vector<ChosenVariable> chosenVariables(const RecordingSettings& settings, const ColumnChoice& choice)
{
    std::vector<Variable> all = settings.variables;
    if (all.empty() && !choice.variables.empty()) {
        all.push_back({settings.valueName.empty() ? "reading" : settings.valueName, settings.unit});
    }
    ColumnNames names;
    std::ranges::transform(all, std::back_inserter(names), &Variable::name);
    if (!all.empty() && !choice.values.empty()) {
        throw InputError("a recording's variables are chosen with --variables, not --value; " + listColumns(names));
    }
    const bool takesAll = choice.variables.empty() || choice.takesAllVariables();
    std::vector<ChosenVariable> chosen;
    for (const std::string& wanted : takesAll ? names : choice.variables) {
        auto found = std::ranges::find(names, wanted);
        found = found != names.end()
                    ? found
                    : std::ranges::find_if(names, [&](const std::string& name) { return sameWords(name, wanted); });
        if (found == names.end()) {
            throw InputError(fmt::format("no variable {}; {}", inQuotes(wanted), listColumns(names)));
        }
        chosen.push_back({settings.variables.empty() ? "" : *found, {wanted, all[found - names.begin()].unit}});
    }
    return chosen;
}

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
    std::ranges::transform(chosenVariables(settings, choice), std::back_inserter(layout.variables),
                           &ChosenVariable::played);
    if (!layout.variables.empty()) {
        layout.unit.clear();
        layout.values.clear();
        std::ranges::transform(layout.variables, std::back_inserter(layout.values), &Variable::name);
    }
    ColumnChoice others = choice;
    others.variables.clear();
    others.group.clear();
    if (others != ColumnChoice()) {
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
        withInputName(m_path, [&] { info.layout = layoutOf(*m_reader, m_choice); });
        for (const auto& [recorded, played] : chosenVariables(m_reader->settings(), m_choice)) {
            m_playedNames.emplace(recorded, played.name);
            m_renames = m_renames || recorded != played.name;
        }
        m_leavesOut = m_playedNames.size() < m_reader->settings().variables.size();
        for (const std::string& note : info.layout.notes) {
            log.report(SourceNote{m_path + ": " + note});
        }
        tellOfDamage();
        const std::uint64_t updates = m_reader->progress().updates - m_reader->droppedUpdates();
        if (updates == 0) {
            throw InputError(m_path + ": nothing usable: " +
                             (m_reader->hasLostCount() ? "none of its updates can be read" : "no update was recorded"));
        }
        RecordingReader::Outline outline = m_reader->outline(mostLandmarks / 2);
        m_landmarks = std::move(outline.positions);
        if (!m_leavesOut) {
            info.overviews = std::make_shared<Overviews>(Overviews{{"", std::move(outline.overview)}});
            info.totalUpdates = updates;
        }
        info.seekable = true;
        return info;
    }

    std::vector<Time> landmarks() const override { return m_landmarks; }
    void rewind(Time position) override { m_cursor->rewind(position); }
    void rewindWithState(Time position, const std::vector<std::string>& keys) override
    {
        m_cursor->rewind(m_renames ? Time::min() : position, keys);
    }

    bool mayReset() const override { return true; }

    std::vector<Alert> alertsBeforeStart(std::size_t most) override
    {
        std::vector<Alert> played;
        for (Alert& alert : m_reader->alertsBefore(m_cursor->startChunk(), most)) {
            if (renameIfPlayed(alert)) {
                played.push_back(std::move(alert));
            }
        }
        return played;
    }

    std::optional<SourceStep> next() override
    {
        do {
            m_step = m_cursor->next();
        } while (m_step != nullptr && m_leavesOut && namesAStation(m_step->kind) &&
                 !playedName(SeriesName::unpack(m_cursor->stationName(m_step->station)).variable));
        if (m_reader->damage() != m_toldDamage) {
            tellOfDamage();
        }
        if (m_step == nullptr) {
            return std::nullopt;
        }
        if (m_step->location) {
            const std::string_view station = SeriesName::unpack(m_cursor->stationName(m_step->station)).station;
            m_log->report(StationLocated{station, m_step->time, *m_step->location});
        }
        return SourceStep{.time = m_step->time,
                          .station = m_step->station,
                          .count = m_step->count,
                          .kind = m_step->kind,
                          .position = m_step->position,
                          .marks = m_step->marks,
                          .width = m_cursor->readings().width(),
                          .correctedTime = m_step->correctedTime,
                          .location = m_cursor->location()};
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
        if (Alert* const alert = found ? std::get_if<Alert>(&*found) : nullptr) {
            return renameIfPlayed(*alert) ? found : std::nullopt;
        }
        return m_renames ? std::nullopt : found; // What was learnt belongs to channels of other names.
    }

    OutputNames outputNames() const override { return m_reader->outputNames(); }
    OutputRow outputs() const override { return {m_cursor->outputNames(), m_cursor->outputs()}; }
    void read(ReadingRoom room) override { room.fill(m_cursor->readings()); }

    std::string stationName(StationId station) const override
    {
        SeriesName name = SeriesName::unpack(m_cursor->stationName(station));
        name.variable = playedName(name.variable).value_or(name.variable);
        return name.packed();
    }

    std::uint64_t numbering() const override { return m_cursor->numbering(); }

private:
    /// Nothing if the variable is left out.
    std::optional<std::string_view> playedName(std::string_view recorded) const
    {
        if (const auto found = m_playedNames.find(recorded); found != m_playedNames.end()) {
            return found->second;
        }
        return m_leavesOut ? std::nullopt : std::optional(recorded);
    }

    bool renameIfPlayed(Alert& alert) const
    {
        const std::optional<std::string_view> name = alert.isAboutTidemark() ? "" : playedName(alert.variable);
        alert.variable = std::string(name.value_or(""));
        return name.has_value();
    }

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
    /// By the recorded names.
    std::map<std::string, std::string, std::less<>> m_playedNames;
    bool m_renames = false;
    bool m_leavesOut = false;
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
    const RecordingReader reader(path);
    Layout layout;
    withInputName(path, [&] { layout = layoutOf(reader, choice); });
    return layout;
}

} // namespace tidemark
