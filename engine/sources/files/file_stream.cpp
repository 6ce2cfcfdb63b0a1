#include "engine/sources/files/file_stream.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/units/unit_text.h"
#include "engine/sources/files/date_order.h"
#include "engine/sources/files/file_formats.h"
#include "engine/sources/files/file_rows.h"
#include "engine/sources/merged_variables.h"

#include <fmt/format.h>

#include <set>
#include <utility>

namespace tidemark {
namespace {

namespace fs = std::filesystem;

class FileStream final : public UpdateStream {
public:
    explicit FileStream(FileInput input) : m_input(std::move(input)), m_store(*m_input.group)
    {
        m_input.group->codes.addInput(m_input.path, m_input.choice);
        m_input.group->variables.addInput(m_input.path, m_input.choice);
    }

    SourceInfo open(SourceLog& log) override
    {
        m_stations.emplace(*m_input.group, log);
        // The rest of the room is the fleet's.
        m_input.group->spill.limitMemory(log.limits().memory.room() / 4);
        double allBytes = 1;
        forEachFile(m_input.path, [&](const fs::path& file) {
            allBytes += bytesOf(file);
            return !log.stopping();
        });
        double doneBytes = 0;
        MarkFinder marks(m_input.path, m_input.choice, [&log] { return log.stopping(); });
        const auto loadOne = [&](const DataFile& file) {
            const double bytes = file.bytes;
            doneBytes += bytes;
            m_input.choice.marks = marks.surveyOf(file);
            load(file, log, [&](double share) {
                log.report(LoadProgress{(doneBytes - (1 - share) * bytes) / allBytes});
                return !log.stopping();
            });
            return !log.stopping();
        };
        forUsableFiles(
            m_input.path, loadOne, MemberOrder::ByName, [&] { return log.stopping(); },
            [&](const std::string& cause) { log.report(SkippedRow{cause}); });
        if (log.stopping()) {
            m_store = UpdateStore(*m_input.group);
        } else if (m_input.medium == Medium::File) {
            m_input.group->variables.finishInput();
            m_input.group->codes.finishInput();
        }
        m_input.choice.marks = nullptr;
        m_store.finish();
        checkVariable();

        SourceInfo info;
        info.layout = m_layout;
        info.seekable = true;
        info.convertsUnits = m_hasUnits;
        info.timed = m_timed;
        info.totalUpdates = m_store.size();
        return info;
    }

    std::vector<Time> landmarks() const override { return m_store.landmarks(); }
    void rewind(Time /*position*/) override { m_store.rewind(); }
    void read(ReadingRoom room) override { m_store.read(room); }
    std::span<const std::size_t> identities() override { return m_store.identities(); }
    std::string stationName(StationId station) const override { return m_stations->nameOf(station); }
    std::uint64_t numbering() const override { return m_stations->numbering(); }

    [[gnu::flatten]] std::optional<SourceStep> next() override
    {
        m_stations->reportLocations();
        std::optional<SourceStep> step = m_store.next();
        if (const std::string_view unlisted = step ? m_store.name() : ""; !unlisted.empty()) {
            step->station = m_stations->numberUnlisted(unlisted);
        }
        return step;
    }

private:
    void load(const DataFile& file, SourceLog& log, const KeepReading& keepReading)
    {
        FileRows rows(m_input, file.path.string(), *m_stations, m_store, log);
        const std::size_t room = log.limits().memory.room();
        FileCodes& codes = m_input.group->codes;
        CodeFilter filtered(m_input.choice, m_input.medium, rows, codes.judge([&log] { return log.stopping(); }, room));
        std::optional<Layout> layout;
        try {
            layout = readRows(file, m_input.choice, filtered, keepReading, room, m_input.strays);
        } catch (const ColumnError& error) {
            if (rows.timed() &&
                file.path != m_input.path) { // Some rows are stored, so a folder cannot pass over the file.
                throw InputError(error.what());
            }
            throw;
        } catch (const DateOrderError&) {
            const bool searched = m_input.choice.times.order != DateOrder::Unknown;
            const auto order =
                searched ? std::nullopt : findDateOrder(m_input.path, m_input.choice, [&] { return log.stopping(); });
            if (log.stopping()) {
                return;
            }
            if (!order) {
                throw;
            }
            m_input.choice.times.order = *order;
            m_input.choice.times.orderInferred = true;
            rows.startOver();
            layout = readRows(file, m_input.choice, filtered, keepReading, room, m_input.strays);
        }
        rows.finish();
        codes.finishFile(file.path.string());
        m_hasUnits = m_hasUnits || rows.hasUnits();
        if (!log.stopping()) {
            reportNotes(file.path.string(), rows.notes(), log);
            reportNotes(file.path.string(), layout->notes, log);
            checkAgreement(file.path.string(), *layout, rows.timed(), log);
            reportNotes(file.path.string(), mergeVariables(m_layout, *layout, m_input.choice.variables), log);
            m_input.group->variables.finishFile(*layout, m_input.choice);
        }
    }

    void reportNotes(const std::string& file, const std::vector<std::string>& notes, SourceLog& log)
    {
        // Among several files, the name that a reader gives to rows without a station may yet change.
        const bool amongOthers = m_input.group->inputs > 1 || file != m_input.path;
        const std::string ownName = inQuotes(inputNameOf(file));
        for (const std::string& note : notes) {
            if (amongOthers && note.starts_with("no station ") && note.ends_with(ownName)) {
                if (!std::exchange(m_input.group->toldOfUnnamedRows, true)) {
                    log.report(SourceNote{fmt::format("{}: {}a station named after its file", file,
                                                      note.substr(0, note.size() - ownName.size()))});
                }
            } else if (m_notes.insert(note).second) {
                log.report(SourceNote{fmt::format("{}: {}", file, note)});
            }
        }
    }

    /// Whether the readings' columns were not left to a guess.
    bool isChosen(const Layout& layout) const
    {
        return !m_input.choice.values.empty() || !m_input.choice.variables.empty() || !layout.variables.empty();
    }

    /// A folder's files go into one index, so the columns that were found in them without the user's choice must agree.
    void checkAgreement(const std::string& file, const Layout& layout, std::optional<bool> timed, SourceLog& log)
    {
        if (const std::optional<std::string> note = noteOfUnknownUnit(m_layout.unit, layout.unit); timed && note) {
            reportNotes(file, {*note}, log);
        }
        if (!timed) {
            log.report(SourceNote{file + ": it has no good rows"});
            m_layout = m_layout.format.empty() ? layout : m_layout;
        } else if (m_firstFile.empty()) {
            m_firstFile = file;
            const Layout ofEmptyFiles = std::exchange(m_layout, layout);
            mergeVariables(m_layout, ofEmptyFiles, m_input.choice.variables);
            m_timed = *timed;
        } else if (!isChosen(layout) && !std::ranges::equal(layout.values, m_layout.values, sameQuantity)) {
            throw InputError(fmt::format(
                "{} has its readings in {}, and {} in {}; choose one with --value, or read both with --variables all",
                m_firstFile, inQuotes(m_layout.values.front()), file, inQuotes(layout.values.front())));
        } else if (*timed != m_timed) {
            throw InputError(fmt::format("{} has times and {} has none, so they cannot play together; name the time's "
                                         "column with --time",
                                         m_timed ? m_firstFile : file, m_timed ? file : m_firstFile));
        }
    }

    /// The inputs share an index too. Between them, a name such as "value" fits any variable.
    void checkVariable()
    {
        const auto isGeneral = [](const std::string& name) { return sameQuantity(name, "value"); };
        if (m_firstFile.empty() || isChosen(m_layout) || std::ranges::all_of(m_layout.values, isGeneral)) {
            return;
        }
        FileGroup& group = *m_input.group;
        if (group.variable.empty()) {
            group.firstWithVariable = m_firstFile;
            group.variable = m_layout.values;
        } else if (!std::ranges::equal(group.variable, m_layout.values, sameQuantity)) {
            throw InputError(fmt::format("{0} has its readings in {1}, and {2} in {3}; choose one with --value, read "
                                         "both with --variables all, or if "
                                         "they are one variable, write '{2}?value={4}'",
                                         group.firstWithVariable, inQuotes(group.variable.front()), m_input.path,
                                         inQuotes(m_layout.values.front()), fmt::join(m_layout.values, ",")));
        }
    }

    FileInput m_input;
    std::string m_firstFile;
    Layout m_layout;
    bool m_timed = false;
    bool m_hasUnits = false;
    std::set<std::string> m_notes;
    std::optional<FileStations> m_stations;
    UpdateStore m_store;
};

} // namespace

std::unique_ptr<UpdateStream> createFileStream(const FileInput& input)
{
    return std::make_unique<FileStream>(input);
}

std::unique_ptr<UpdateStream> createFileStream(const std::string& path, const ColumnChoice& choice)
{
    return createFileStream({path, choice});
}

} // namespace tidemark
