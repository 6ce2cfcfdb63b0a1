#include "engine/sources/files/file_formats.h"

#include "engine/core/input_error.h"
#include "engine/formats/format_detector.h"
#include "engine/formats/restarted_counters.h"
#include "engine/formats/stray_rows.h"
#include "engine/formats/wire/frames_or_text.h"
#include "engine/sources/files/raw_stream.h"

#include <array>
#include <fstream>
#include <utility>

namespace tidemark {
namespace {

namespace fs = std::filesystem;

/// Null for text, and for anything but a regular file, since looking at a pipe or a device would consume its bytes.
const Format* binaryFormatOf(const fs::path& file)
{
    std::error_code missing;
    if (!fs::is_regular_file(file, missing)) {
        return nullptr;
    }
    std::array<char, Format::signatureBytes> start{};
    const std::streamsize size = std::ifstream(file, std::ios::binary).rdbuf()->sgetn(start.data(), start.size());
    return formatOfSignature({start.data(), static_cast<std::size_t>(size)});
}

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

Layout readRaw(const fs::path& file, const ColumnChoice& choice, RowSink& sink, const KeepReading& keepReading)
{
    SinkLog log(sink);
    const std::unique_ptr<UpdateStream> stream = createRawStream({file, choice});
    const SourceInfo info = stream->open(log);
    ReadingBuffer readings;
    std::uint64_t done = 0;
    for (std::optional<SourceStep> step; (step = stream->next());) {
        stream->readInto(readings, *step);
        sink.row({.station = stream->stationName(step->station),
                  .time = info.timed ? std::optional(step->time) : std::nullopt,
                  .readings = readings,
                  .named = false,
                  .raw = true});
        if (!keepReading(static_cast<double>(++done) / static_cast<double>(info.totalUpdates.value_or(UINT64_MAX)))) {
            break;
        }
    }
    return info.layout;
}

std::optional<Layout> readTextOrFrames(const fs::path& file, const ColumnChoice& choice, RowSink& sink,
                                       const KeepReading& keepReading, Strays strays)
{
    std::optional<FramesOrText> reader;
    const auto line = [&reader] { return reader->linesRead(); };
    RestartedCounters counters(sink, line);
    StrayRows rows(counters, line);
    reader.emplace(inputNameOf(file), choice, Medium::File, strays == Strays::Keep ? sink : rows);
    if (const std::optional<std::string> damage = readFile(file, *reader, keepReading)) {
        rows.badRow(reader->linesRead() + 1, *damage);
    }
    withInputName(file.string(), [&] {
        rows.finish();
        counters.finish();
    });
    return reader->layout() != nullptr ? std::optional(*reader->layout()) : std::nullopt;
}

} // namespace

bool isRaw(const fs::path& file, const ColumnChoice& choice)
{
    std::error_code missing;
    return !fs::is_directory(file, missing) && holdsSamples(binaryFormatOf(file), choice);
}

std::optional<Layout> readRows(const fs::path& file, const ColumnChoice& choice, RowSink& sink,
                               const KeepReading& keepReading, std::size_t roomBytes, Strays strays)
{
    const Format* const format = binaryFormatOf(file);
    if (holdsSamples(format, choice)) {
        return readRaw(file, choice, sink, keepReading);
    }
    if (choice.raw != RawFormat()) {
        throw NotData(file.string() +
                      ": --offset, --count, --length, --channels, --rate and --big-endian need --raw, or a .npy file");
    }
    if (format != nullptr && format->content == Format::Content::Container) {
        Layout layout;
        withInputName(file.string(), [&] {
            layout = format->readFile(file, inputNameOf(file), choice, sink, keepReading, roomBytes);
        });
        return layout;
    }
    return readTextOrFrames(file, choice, sink, keepReading, strays);
}

void forUsableFiles(const std::string& input, const VisitFile& read,
                    const std::function<void(const std::string&)>& passedOver)
{
    std::vector<std::string> causes;
    std::exception_ptr reported = std::make_exception_ptr(InputError(input + ": the folder has no files"));
    bool reportedHasColumns = false;
    bool anyUsable = false;
    forEachFile(input, [&](const std::filesystem::path& file) {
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
    });
    if (!anyUsable) {
        std::rethrow_exception(reported);
    }
    std::ranges::for_each(causes, passedOver);
}

} // namespace tidemark
