#include "inputs.h"

#include "file_stream.h"
#include "pipe_source.h"
#include "playback.h"
#include "recording_reader.h"
#include "recording_stream.h"
#include "simulator.h"

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

/// A kind of input is either live or a stream.
struct InputKind {
    bool (*matches)(const std::string& input);
    std::unique_ptr<Source> (*createLive)(const std::string& input, const ColumnChoice& choice);
    std::unique_ptr<UpdateStream> (*createStream)(const std::string& input, const ColumnChoice& choice);
    /// For those that have columns to look at.
    Layout (*inspect)(const std::string& input, const ColumnChoice& choice);
};

std::unique_ptr<UpdateStream> createSim(const std::string& url, const ColumnChoice& /*choice*/)
{
    const SimParameters parameters = SimParameters::parse(url);
    return parameters.model == "ocean" ? createOceanSim(parameters) : createUniformSim(parameters);
}

bool isPath(const std::string& input)
{
    return input.find("://") == std::string::npos;
}

/// The first that matches is used.
constexpr std::array<InputKind, 4> kinds = {{
    {[](const std::string& input) { return isSimulator(input); }, nullptr, createSim, nullptr},
    {isPipe, createPipeSource, nullptr, nullptr},
    {isRecording, nullptr, createRecordingStream, inspectRecording},
    {isPath, nullptr, createFileStream, inspectFiles},
}};

const InputKind& kindOf(const std::string& input)
{
    const auto* const kind = std::ranges::find_if(kinds, [&](const InputKind& k) { return k.matches(input); });
    if (kind == kinds.end()) {
        throw UsageError(input + ": no such kind of source; give a file, a folder, -, sim:ocean or sim:uniform");
    }
    return *kind;
}

} // namespace

bool isSimulator(std::string_view input)
{
    return input.starts_with("sim:");
}

std::vector<SourceSpec> splitByKind(const SourceSpec& spec)
{
    SourceSpec bare = spec;
    bare.inputs.clear();
    std::vector<SourceSpec> specs = {bare};
    for (const std::string& input : spec.inputs) {
        (kindOf(input).createLive != nullptr ? specs.emplace_back(bare) : specs.front()).inputs.push_back(input);
    }
    std::erase(specs, bare);
    return specs;
}

std::unique_ptr<Source> createSource(const SourceSpec& spec)
{
    Streams streams;
    for (const std::string& input : spec.inputs) {
        const InputKind& kind = kindOf(input);
        if (kind.createLive == nullptr) {
            streams.push_back(kind.createStream(input, spec.columns));
        } else if (spec.from || spec.to) {
            throw UsageError(input + ": --from and --to do not apply to a live input");
        } else if (spec.inputs.size() == 1) {
            return kind.createLive(input, spec.columns);
        } else {
            throw UsageError(input + ": a live input must be a source of its own");
        }
    }
    return std::make_unique<Playback>(spec, std::move(streams));
}

std::optional<Quantiles> recordedQuantiles(const SourceSpec& spec)
{
    const auto recording = std::ranges::find_if(spec.inputs, isRecording);
    return recording == spec.inputs.end() ? std::nullopt
                                          : std::optional(RecordingReader(*recording).settings().quantiles);
}

Layout inspect(const SourceSpec& spec)
{
    createSource(spec);
    Layout first;
    for (const std::string& input : spec.inputs) {
        if (const InputKind& kind = kindOf(input); kind.inspect != nullptr) {
            Layout layout = kind.inspect(input, spec.columns);
            if (first.format.empty()) {
                first = std::move(layout);
            }
        }
    }
    return first;
}

} // namespace tidemark
