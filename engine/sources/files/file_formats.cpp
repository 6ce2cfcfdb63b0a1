#include "engine/sources/files/file_formats.h"

#include "engine/core/input_error.h"
#include "engine/formats/format_detector.h"
#include "engine/formats/time_judges.h"
#include "engine/formats/wire/frames_or_text.h"
#include "engine/sources/files/file_contents.h"
#include "engine/sources/files/raw_stream.h"

#include <utility>

namespace tidemark {
namespace {

namespace fs = std::filesystem;

bool holdsSamples(const Format* format, const ColumnChoice& choice)
{
    return !choice.raw.type.empty() || (format != nullptr && format->content == Format::Content::Samples);
}

/// Passes a raw stream's reports on to a sink of rows.
class SinkLog final : public SourceLog {
public:
    explicit SinkLog(RowSink& sink) : m_sink(sink) {}

    bool stopping() const override { return false; }

    void report(const SourceEvent& event) override
    {
        if (const auto* const row = std::get_if<SkippedRow>(&event)) {
            m_sink.badRow(1, row->message.substr(row->message.rfind(": ") + 2));
        } else if (const auto* const note = std::get_if<SourceNote>(&event)) {
            m_sink.note(std::string(note->message));
        }
    }

private:
    RowSink& m_sink;
};

Layout readRaw(const FileInput& input, RowSink& sink, const KeepReading& keepReading)
{
    SinkLog log(sink);
    const std::unique_ptr<UpdateStream> stream = createRawStream(input);
    const SourceInfo info = stream->open(log);
    ReadingBuffer readings;
    std::uint64_t done = 0;
    for (std::optional<SourceStep> step; (step = stream->next());) {
        stream->readInto(readings, *step);
        const std::string packed = stream->stationName(step->station);
        const SeriesName name = SeriesName::unpack(packed);
        sink.row({.station = name.station,
                  .time = info.timed ? std::optional(step->time) : std::nullopt,
                  .readings = readings,
                  .named = false,
                  .raw = true,
                  .variable = name.variable});
        if (!keepReading(static_cast<double>(++done) / static_cast<double>(info.totalUpdates.value_or(UINT64_MAX)))) {
            break;
        }
    }
    return info.layout;
}

std::optional<Layout> readTextOrFrames(const fs::path& file, FileContents& contents, const ColumnChoice& choice,
                                       RowSink& sink, Strays strays)
{
    std::optional<FramesOrText> reader;
    TimeJudges rows(sink, [&reader] { return reader->linesRead(); }, strays == Strays::Refuse);
    reader.emplace(inputNameOf(file), choice, Medium::File, rows);
    if (const std::optional<std::string> damage = contents.feed(*reader)) {
        rows.badRow(reader->linesRead() + 1, *damage);
    }
    withInputName(file.string(), [&] { rows.finish(); });
    if (reader->layout() == nullptr) {
        return std::nullopt;
    }
    Layout layout = *reader->layout();
    contents.describe(layout);
    return layout;
}

} // namespace

bool isRaw(const fs::path& file, const ColumnChoice& choice)
{
    std::error_code missing;
    return !fs::is_directory(file, missing) && holdsSamples(formatOfSignature(startOfFile(file)), choice);
}

std::optional<Layout> readRows(const DataFile& file, const ColumnChoice& choice, RowSink& sink,
                               const KeepReading& keepReading, std::size_t roomBytes, Strays strays)
{
    const std::string name = file.path.string();
    if (!file.open && !choice.raw.type.empty()) {
        return readRaw({name, choice}, sink, keepReading);
    }
    FileContents contents(file, choice, keepReading);
    const Format* const format = contents.binaryFormat();
    const bool samples = holdsSamples(format, choice);
    if (!samples && choice.raw != RawFormat()) {
        throw NotData(
            name +
            ": --offset, --count, --length, --channels, --rate and --big-endian need --raw, or a .npy or WAV file");
    }
    if (!samples && (format == nullptr || format->content != Format::Content::Container)) {
        return readTextOrFrames(file.path, contents, choice, sink, strays);
    }
    const std::optional<std::string> path = contents.pathOnDisk();
    if (!path) {
        return std::nullopt;
    }
    if (samples) {
        return readRaw({.path = name, .choice = choice, .copy = *path}, sink, keepReading);
    }
    Layout layout;
    withInputName(name,
                  [&] { layout = format->readFile(*path, inputNameOf(name), choice, sink, keepReading, roomBytes); });
    return layout;
}

void forUsableFiles(const std::string& input, const VisitDataFile& read, MemberOrder order, const StopCheck& stop,
                    const std::function<void(const std::string&)>& passedOver)
{
    std::vector<std::string> causes;
    std::exception_ptr reported = std::make_exception_ptr(InputError(input + ": the folder has no files"));
    bool reportedHasColumns = false;
    bool anyUsable = false;
    const auto tryFile = [&](const DataFile& file) {
        try {
            const bool more = read(file);
            anyUsable = true;
            return more;
        } catch (const ColumnError& error) {
            reported = std::exchange(reportedHasColumns, true) ? reported : std::current_exception();
            causes.emplace_back(error.what());
        } catch (const NotData& error) {
            reported = causes.empty() ? std::current_exception() : reported;
            causes.emplace_back(error.what());
        }
        return true;
    };
    forEachDataFile(input, tryFile, order, stop);
    if (!anyUsable && !stop()) {
        std::rethrow_exception(reported);
    }
    std::ranges::for_each(causes, passedOver);
}

} // namespace tidemark
