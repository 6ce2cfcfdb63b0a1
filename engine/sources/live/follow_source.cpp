#include "engine/formats/signatures.h"
#include "engine/net/link_error.h"
#include "engine/recording/recording_reader.h"
#include "engine/sources/file_series.h"
#include "engine/sources/files/data_files.h"
#include "engine/sources/live/followed_path.h"
#include "engine/sources/live/input_name.h"
#include "engine/sources/live/live_source.h"
#include "engine/sources/live/sender_names.h"

#include <fcntl.h>

#include <list>

namespace tidemark {
namespace {

InputName stationOfFollowed(const SourceSpec& spec)
{
    const std::vector<FileSeries> series = findSeries(spec.inputs, spec.columns);
    return InputName::ofFile(spec.inputs.back(), spec.columns, series.empty() ? "" : series.front().station);
}

/// An earlier file of a series. If it grows after all, it belongs to another logger, and becomes a station of its own.
class EarlierFile {
public:
    EarlierFile(const std::string& path, const std::string& station, const ColumnChoice& choice, LiveOutput& output,
                RowGatherer& rows)
        : m_rows(station, rows,
                 [=, this]() -> std::string_view {
                     if (m_caughtUp && !m_ownName) {
                         m_ownName = InputName::ofFile(path, choice);
                     }
                     return m_ownName ? m_ownName->text() : station;
                 }),
          m_file(path, station, choice, output, rows, m_rows)
    {
    }

    bool step(ReadBuffer& buffer)
    {
        const bool any = m_file.step(buffer);
        m_caughtUp = m_caughtUp || !any;
        return any;
    }

    bool caughtUp() const { return m_caughtUp; }

private:
    bool m_caughtUp = false;
    std::optional<InputName> m_ownName;
    SenderRows m_rows;
    FollowedPath m_file;
};

/// Its inputs are one file, one named pipe, or a series of files in time order.
class FollowSource final : public LiveSource {
public:
    explicit FollowSource(const SourceSpec& spec)
        : LiveSource(spec, "A line is read once it has its line ending. Check that the writer flushes its output."),
          m_station(stationOfFollowed(spec))
    {
    }

private:
    const std::string& path() const { return spec().inputs.back(); }

    /// With a store, the station keeps its name when other files come and go.
    std::string stationIn(LiveOutput& output) const
    {
        const Resumption* const resumption = output.resumption();
        std::string name = m_station.text();
        if (resumption == nullptr) {
            return name;
        }
        const std::uint32_t input = laneInputOf(path());
        if (const auto kept = resumption->preambles.find({input, stationPreamble});
            kept != resumption->preambles.end()) {
            return kept->second;
        }
        for (int number = 2; std::ranges::count(resumption->othersStations, name) > 0; ++number) {
            name = m_station.text() + " (" + std::to_string(number) + ')';
        }
        output.keepPreamble(input, stationPreamble, name);
        return name;
    }

    void receive(LiveOutput& output) override
    {
        RowGatherer rows(output);
        const std::string station = stationIn(output);
        std::list<EarlierFile> earlier;
        for (const std::string& each : std::span(spec().inputs).first(spec().inputs.size() - 1)) {
            earlier.emplace_back(each, station, spec().columns, output, rows);
        }
        FollowedPath file(path(), station, spec().columns, output, rows, rows);
        const auto attempt = [&] {
            if (std::error_code missing; std::filesystem::is_fifo(path(), missing)) {
                followPipe(file.stream(), output);
            }
            for (ReadBuffer buffer;;) {
                throwIfStopped(output.stop());
                const bool anyEarlier = readEarlier(earlier, buffer, output);
                if (!file.step(buffer) && !anyEarlier) {
                    sleepFor(std::chrono::milliseconds(10), output.stop());
                }
            }
        };
        try {
            keepTrying(output, attempt, Backoff(std::chrono::milliseconds(500)));
        } catch (const Stopped&) {
            file.stop();
            throw;
        }
    }

    /// The first call reads each to its end. Returns whether there may be more to read at once.
    static bool readEarlier(std::list<EarlierFile>& files, ReadBuffer& buffer, LiveOutput& output)
    {
        bool any = false;
        for (auto file = files.begin(); file != files.end();) {
            throwIfStopped(output.stop());
            try {
                any = file->step(buffer) || any;
                std::advance(file, file->caughtUp() ? 1 : 0);
            } catch (const LinkError& error) {
                output.dropped(1, std::string("an earlier file of the series is left out: ") + error.what());
                file = files.erase(file);
            }
        }
        return any;
    }

    /// The pipe is reopened before its old descriptor is closed, so that a writer always finds a reader.
    [[noreturn]] void followPipe(ByteStream& stream, LiveOutput& output) const
    {
        for (Descriptor pipe;;) {
            std::optional<Descriptor> kept = stream.takeOver();
            pipe = kept ? *std::move(kept)
                        : Descriptor(open(path().c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), "cannot open the pipe");
            output.reportLink(LinkEventKind::Up, "following the pipe");
            stream.readToEnd(pipe.get(), output.stop());
            output.reportLink(LinkEventKind::Event, "the writer has left; waiting for the next");
        }
    }

    InputName m_station;
};

} // namespace

std::unique_ptr<Source> createFollowSource(const SourceSpec& spec)
{
    for (const std::string& path : spec.inputs) {
        std::error_code missing;
        const std::filesystem::file_status kind = std::filesystem::status(path, missing);
        if ((exists(kind) && !is_regular_file(kind) && !is_fifo(kind)) || hasPackedName(path) || isRecording(path)) {
            throw UsageError(path +
                             ": --follow takes a plain file or a named pipe, not a folder, archive or recording");
        }
        if (const NamedFormat* const named = binaryFormatNamedBy(startOfFile(path))) {
            throw UsageError(path + ": --follow takes text or frames, and " + named->refusal());
        }
    }
    return std::make_unique<FollowSource>(spec);
}

} // namespace tidemark
