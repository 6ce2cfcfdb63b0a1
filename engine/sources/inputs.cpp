#include "engine/sources/inputs.h"

#include "engine/core/input_error.h"
#include "engine/formats/units/unit.h"
#include "engine/formats/units/unit_text.h"
#include "engine/recording/recording_reader.h"
#include "engine/sources/file_series.h"
#include "engine/sources/files/file_formats.h"
#include "engine/sources/files/file_stream.h"
#include "engine/sources/files/raw_stream.h"
#include "engine/sources/live/input_name.h"
#include "engine/sources/live/live_source.h"
#include "engine/sources/live/pipe_source.h"
#include "engine/sources/own_options.h"
#include "engine/sources/playback/playback.h"
#include "engine/sources/playback/recording_stream.h"
#include "engine/sources/presets.h"
#include "engine/sources/sim/simulator.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <ranges>

namespace tidemark {
namespace {

/// A kind of input is either live or a stream.
struct InputKind {
    bool (*matches)(const OwnOptions& own, const SourceSpec& spec);
    CreateLiveSource* createLive;
    std::unique_ptr<UpdateStream> (*createStream)(const FileInput& input);
    /// Set only for kinds of input that have columns.
    Preview (*preview)(const std::string& input, const ColumnChoice& choice, std::size_t mostRows);
};

std::unique_ptr<UpdateStream> createSim(const FileInput& input)
{
    const SimParameters parameters = SimParameters::parse(input.path);
    return parameters.model == "ocean" ? createOceanSim(parameters, input.choice)
                                       : createUniformSim(parameters, input.choice);
}

std::unique_ptr<UpdateStream> createReplay(const FileInput& input)
{
    return createRecordingStream(input.path, input.choice);
}

std::unique_ptr<Source> createPreset(const SourceSpec& spec)
{
    return createHttpSource(expandPreset(spec));
}

std::unique_ptr<Source> createPipe(const SourceSpec& spec)
{
    return createPipeSource(spec.inputs.front(), spec.columns);
}

Preview previewRecording(const std::string& input, const ColumnChoice& choice, std::size_t /*mostRows*/)
{
    return {inspectRecording(input, choice), {}, {}};
}

template <auto test>
bool is(const OwnOptions& own, const SourceSpec& /*spec*/)
{
    return test(own.input);
}

bool isFollowed(const OwnOptions& own, const SourceSpec& spec)
{
    return spec.follow && own.input != "-";
}

bool isBareNumbers(const OwnOptions& own, const SourceSpec& /*spec*/)
{
    return isRaw(own.input, own.choice);
}

/// The kinds of input that are not URLs. The first that matches is used.
constexpr std::array<InputKind, 7> kinds = {{
    {is<isSimulator>, nullptr, createSim, nullptr},
    {is<isPreset>, createPreset, nullptr, nullptr},
    {isFollowed, createFollowSource, nullptr, nullptr},
    {isBareNumbers, nullptr, createRawStream, previewFiles},
    {is<isPipe>, createPipe, nullptr, nullptr},
    {is<isRecording>, nullptr, createReplay, previewRecording},
    {is<[](const std::string& /*path*/) { return true; }>, nullptr, createFileStream, previewFiles},
}};

constexpr std::array<std::pair<std::string_view, CreateLiveSource*>, 10> schemes = {{
    {"udp", createUdpSource},
    {"tcp", createTcpSource},
    {"tcp-listen", createTcpListenSource},
    {"shm", createShmSource},
    {"serial", createSerialSource},
    {"http", createHttpSource},
    {"https", createHttpSource},
    {"mqtt", createMqttSource},
    {"mqtts", createMqttSource},
    {"kafka", createKafkaSource},
}};

InputKind kindOf(const std::string& written, const SourceSpec& spec)
{
    const OwnOptions own(written, spec.columns);
    const std::string& input = own.input;
    const std::string scheme = Url::schemeOf(input);
    for (const std::string_view name :
         std::views::keys(schemes)) { // A message would show a path whole, secrets included.
        if (std::error_code missing;
            scheme.empty() && input.starts_with(std::string(name) + ':') && !std::filesystem::exists(input, missing)) {
            throw UsageError(fmt::format("{0}: a URL starts like {0}://", name));
        }
    }
    if (scheme.empty() || isPreset(input) || isSimulator(input)) {
        return *std::ranges::find_if(kinds, [&](const InputKind& kind) { return kind.matches(own, spec); });
    }
    const auto* const known = std::ranges::find_if(schemes, [&](const auto& each) { return each.first == scheme; });
    if (known == schemes.end()) {
        throw UsageError(fmt::format("{}: no such kind of source; give a file, a folder, -, sim:ocean, sim:uniform, "
                                     "noaa:latest, or a URL of {}",
                                     Url::titleOf(input), fmt::join(std::views::keys(schemes), ", ")));
    }
    return {nullptr, known->second, nullptr, nullptr};
}

/// An option that would do nothing is most likely a mistake.
void checkOptionsApply(const SourceSpec& spec)
{
    const auto anyMadeBy = [&](CreateLiveSource* create) {
        return std::ranges::any_of(spec.inputs,
                                   [&](const std::string& input) { return kindOf(input, spec).createLive == create; });
    };
    if (spec.every && !anyMadeBy(createHttpSource) && !anyMadeBy(createPreset)) {
        throw UsageError("--every applies to http:// and https:// inputs, and there is none");
    }
    if (spec.follow && !anyMadeBy(createFollowSource) && !anyMadeBy(createPipe)) {
        throw UsageError("--follow applies to files and named pipes, and there is none");
    }
}

/// Followed files that are one station become one source, which reads them in time order.
void joinSeries(std::vector<SourceSpec>& specs)
{
    std::vector<ColumnChoice> choices;
    for (const SourceSpec& spec : specs) {
        if (spec.follow && std::ranges::count(choices, spec.columns) == 0) {
            choices.push_back(spec.columns);
        }
    }
    for (const ColumnChoice& choice : choices) {
        const auto isAlike = [&](const SourceSpec& spec) { return spec.follow && spec.columns == choice; };
        std::vector<std::string> paths;
        for (const SourceSpec& spec : specs) {
            if (isAlike(spec) && std::ranges::count(paths, spec.inputs.front()) == 0) {
                paths.push_back(spec.inputs.front());
            }
        }
        for (const FileSeries& series : findSeries(paths, choice)) {
            const auto isPart = [&](const SourceSpec& spec) {
                return isAlike(spec) && std::ranges::count(series.paths, spec.inputs.front()) > 0;
            };
            const auto first = std::ranges::find_if(specs, isPart);
            first->inputs = series.paths;
            specs.erase(std::remove_if(first + 1, specs.end(), isPart), specs.end());
        }
    }
}

/// While its files are a source, no live input makes up one of their names.
struct PlayedFiles : FileGroup {
    std::shared_ptr<const InputName::Reserved> reserved;
};

void addFilesOf(const std::string& input, std::vector<std::string>& files)
{
    constexpr std::size_t mostFiles = 10'000;
    try {
        forEachFile(input, [&](const std::filesystem::path& file) {
            files.push_back(file);
            return files.size() < mostFiles;
        });
    } catch (const InputError&) { // The source says why when it is opened.
        files.push_back(input);
    }
}

/// What a preview says of a later input's unit.
std::optional<std::string> noteOfUnits(const std::string& first, const std::string& later)
{
    const Unit to = Unit::spelled(first);
    const Unit from = Unit::spelled(later);
    if (!to || !from || to == from) {
        return noteOfUnknownUnit(first, later);
    }
    return fmt::format("readings in {} {} converted to {}", from.symbol(),
                       from.quantity() == to.quantity() ? "are" : "cannot be", to.symbol());
}

} // namespace

bool isSimulator(std::string_view input)
{
    return input.starts_with("sim:");
}

bool isLive(const SourceSpec& spec)
{
    return std::ranges::any_of(spec.inputs,
                               [&](const std::string& input) { return kindOf(input, spec).createLive != nullptr; });
}

std::optional<Duration> patienceForUnit(const SourceSpec& spec, bool live)
{
    using namespace std::chrono_literals;
    if (!live) {
        return std::nullopt;
    }
    return std::ranges::any_of(spec.inputs, isPipe) ? 30s : 2s;
}

std::vector<SourceSpec> splitByKind(const SourceSpec& spec)
{
    checkOptionsApply(spec);
    SourceSpec bare = spec;
    bare.inputs.clear();
    bare.follow = false;
    bare.every.reset();
    std::vector<SourceSpec> specs;
    std::optional<std::size_t> played;
    for (const std::string& input : spec.inputs) {
        CreateLiveSource* const create = kindOf(input, spec).createLive;
        if (create == nullptr && !played) {
            played = specs.size();
            specs.push_back(bare);
        }
        SourceSpec& own = create != nullptr ? specs.emplace_back(bare) : specs[played.value_or(0)];
        own.inputs.push_back(input);
        if (create != nullptr) {
            const OwnOptions options(input, spec.columns);
            own.inputs = {options.input};
            own.columns = options.choice;
        }
        own.follow = create == createFollowSource;
        own.every = create == createHttpSource || create == createPreset ? spec.every : std::nullopt;
    }
    joinSeries(specs);
    return specs;
}

std::unique_ptr<Source> createSource(const SourceSpec& spec)
{
    checkOptionsApply(spec);
    Streams streams;
    const auto group = std::make_shared<PlayedFiles>();
    std::vector<std::string> files;
    group->inputs = spec.inputs.size();
    for (const std::string& input : spec.inputs) {
        const InputKind kind = kindOf(input, spec);
        const std::string title = titleOf({{input}, {}, {}});
        const OwnOptions own(input, spec.columns);
        if (own.choice.wide && !own.choice.station.empty()) {
            throw UsageError(title + ": with --wide each column is a station, so --station does not apply");
        }
        if (!own.choice.variables.empty() && !own.choice.values.empty()) {
            throw UsageError(title + ": --value makes one vector of its columns, and --variables a variable of each; "
                                     "give one of the two");
        }
        if (kind.createLive == nullptr) {
            streams.push_back(kind.createStream({own.input, own.choice, input.substr(pathOf(input).size()), group}));
            if (kind.preview == previewFiles) {
                addFilesOf(own.input, files);
            }
        } else if (own.choice.raw != RawFormat()) {
            throw UsageError(title + ": --raw and its options are for files, pipes and devices, without --follow");
        } else if (spec.from || spec.to) {
            throw UsageError(title + ": --from and --to do not apply to a live input");
        } else if (const std::vector<SourceSpec> parts = splitByKind(spec); parts.size() == 1) {
            return kind.createLive(parts.front());
        } else {
            throw UsageError(title + ": a live input must be a source of its own");
        }
    }
    group->reserved = InputName::reserve(files);
    return std::make_unique<Playback>(spec, std::move(streams));
}

std::optional<Quantiles> recordedQuantiles(const SourceSpec& spec)
{
    for (const std::string& input : spec.inputs) {
        if (const OwnOptions own(input, spec.columns); !isRaw(own.input, own.choice) && isRecording(own.input)) {
            return RecordingReader(own.input).settings().quantiles;
        }
    }
    return std::nullopt;
}

ChannelColumns channelColumnsOf(const SourceSpec& spec)
{
    ChannelColumns columns;
    for (const std::string& input : spec.inputs) {
        const OwnOptions own(input, spec.columns);
        const bool isReplay = !isRaw(own.input, own.choice) && isRecording(own.input);
        const RecordingSettings recorded = isReplay ? RecordingReader(own.input).settings() : RecordingSettings();
        columns.variable = columns.variable || !own.choice.variables.empty() || !recorded.variables.empty();
        columns.group = columns.group || !own.choice.group.empty() || recorded.hasGroups;
    }
    return columns;
}

std::vector<std::string> recordedOutputs(const SourceSpec& spec)
{
    if (spec.inputs.size() != 1) {
        return {};
    }
    const OwnOptions own(spec.inputs.front(), spec.columns);
    const bool shows = own.choice.window.value_or(0) == 0 && !isRaw(own.input, own.choice) && isRecording(own.input);
    return shows ? RecordingReader(own.input).outputNames().all : std::vector<std::string>();
}

Preview preview(const SourceSpec& spec, std::size_t mostRows)
{
    createSource(spec);
    Preview first;
    for (const std::string& input : spec.inputs) {
        if (const InputKind kind = kindOf(input, spec); kind.preview != nullptr) {
            const OwnOptions own(input, spec.columns);
            Preview each = kind.preview(own.input, own.choice, first.layout.format.empty() ? mostRows : 1);
            if (first.layout.format.empty()) {
                first = std::move(each);
            } else if (const std::optional<std::string> note = noteOfUnits(first.layout.unit, each.layout.unit);
                       note && first.problems.empty()) {
                first.problems.push_back(*note);
            }
        }
    }
    return first;
}

Layout inspect(const SourceSpec& spec)
{
    return preview(spec, 1).layout;
}

} // namespace tidemark
