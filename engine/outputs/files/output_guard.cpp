#include "engine/outputs/files/output_guard.h"

#include "engine/core/text.h"
#include "engine/formats/wire/alert_json.h"
#include "engine/net/credentials.h"
#include "engine/outputs/files/descriptor_writer.h"
#include "engine/outputs/files/file_identity.h"
#include "engine/recording/recording_reader.h"
#include "engine/recording/store/store_folder.h"
#include "engine/sources/inputs.h"
#include "engine/sources/own_options.h"
#include "engine/sources/presets.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace tidemark {

namespace fs = std::filesystem;

namespace {

/// Kafka's settings name further files, as in ssl.key.location=client.key.
void addFilesNamedInConfig(const std::string& config, std::vector<std::string>& files)
{
    for (const std::string& line : readSmallFile(config)) {
        const std::vector<std::string> sides = splitList(line, '=');
        std::error_code missing;
        if (sides.size() == 2 && (sides[0].ends_with(".location") || sides[0].ends_with(".keytab")) &&
            fs::is_regular_file(sides[1], missing)) {
            files.push_back(sides[1]);
        }
    }
}

bool isHidden(const fs::path& name)
{
    return name.string().starts_with('.');
}

/// A member of the folder may be a link to a file elsewhere, or another name for it.
bool hasMemberThatIs(const fs::path& folder, const fs::path& file)
{
    std::error_code error;
    const bool hasOtherNames = fs::exists(file, error) && fs::hard_link_count(file, error) > 1;
    fs::recursive_directory_iterator member(folder, fs::directory_options::skip_permission_denied, error);
    for (; !error && member != fs::recursive_directory_iterator(); member.increment(error)) {
        std::error_code unreadable;
        if (isHidden(member->path().filename())) {
            member.disable_recursion_pending();
        } else if ((hasOtherNames || member->is_symlink(unreadable)) && isSameFile(member->path(), file)) {
            return true;
        }
    }
    return false;
}

bool isReadAs(const std::string& path, const std::string& input)
{
    if (input == "-") {
        return isOpenAs(path, STDIN_FILENO);
    }
    if (std::error_code missing; !fs::is_directory(input, missing)) {
        return !input.empty() && isSameFile(path, input);
    }
    // A path outside the folder starts with "..", which counts as hidden too.
    return std::ranges::none_of(finalPath(path).lexically_relative(finalPath(input)), isHidden) ||
           hasMemberThatIs(input, path);
}

/// Looks at both ends, since other lines may have been written to a log as well.
bool holdsAlerts(const std::string& path)
{
    constexpr std::streamoff lookedAt = 64 << 10;
    std::ifstream file(path, std::ios::binary | std::ios::ate);
    const std::streamoff size = std::max<std::streamoff>(file.tellg(), 0);
    std::string text(std::min(size, lookedAt), '\n');
    return std::ranges::any_of(std::array{std::streamoff{0}, size - std::ssize(text)}, [&](std::streamoff start) {
        file.seekg(start).read(text.data(), std::ssize(text));
        return std::ranges::any_of(splitList(text, '\n'), looksLikeAlert);
    });
}

/// SQLite keeps files beside a recording, and after a crash the recording needs them. Returns the recording's path if
/// this is the name of such a file.
std::optional<std::string> recordingServedBy(const std::string& path)
{
    const std::string target = finalPath(path);
    for (const std::string_view ending : {"-journal", "-wal", "-shm"}) {
        if (target.ends_with(ending)) {
            return target.substr(0, target.size() - ending.size());
        }
    }
    return std::nullopt;
}

/// Writing to a pipe or a device overwrites nothing.
bool isOrBecomesFile(const std::string& path)
{
    std::error_code missing;
    return !fs::exists(path, missing) || fs::is_regular_file(path, missing);
}

/// Plain outputs and alerts may share standard output or error, where each is appended to the last.
bool collide(const OutputPath& a, const OutputPath& b)
{
    if (a.kind != OutputKind::Recording && b.kind != OutputKind::Recording) {
        return isOrBecomesFile(a.path) && !standardStreamAt(a.path) && isSameFile(a.path, b.path);
    }
    return isSameFile(recordingServedBy(a.path).value_or(a.path), recordingServedBy(b.path).value_or(b.path));
}

void checkWritable(const std::string& path)
{
    std::error_code missing;
    if (fs::is_directory(path, missing)) {
        throw std::system_error(std::make_error_code(std::errc::is_a_directory), "cannot write " + path);
    }
    const fs::path existing = fs::exists(path, missing) ? fs::path(path) : finalPath(path).parent_path() / ".";
    if (!standardStreamAt(path) && access(existing.c_str(), W_OK) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot write " + path);
    }
}

/// What writing to standard output or error would harm, or "".
std::string harmedByStream(const std::string& stream, std::vector<std::string> inputs)
{
    // An empty file in an input folder is what the shell has just made, and the folder is read before it is written.
    std::error_code notAFile;
    const std::uintmax_t size = fs::file_size(stream, notAFile);
    const bool holdsData = !notAFile && size > 0;
    std::erase_if(inputs, [&](const std::string& input) { return !holdsData && fs::is_directory(input, notAFile); });
    if (isAmongInputs(stream, inputs)) {
        return "one of the inputs";
    }
    return holdsData && isRecording(finalPath(stream)) ? "a recording" : "";
}

} // namespace

std::vector<std::string> filesNamedByUrl(const std::string& url)
{
    std::vector<std::string> files;
    if (Url::schemeOf(url).empty()) {
        return files;
    }
    constexpr std::array<std::string_view, 5> names = {"password-file", "config", "ca", "cert", "key"};
    for (const auto& [name, value] : Url::parse(url).settings) {
        if (std::ranges::count(names, name) > 0) {
            files.push_back(value);
        }
        if (std::error_code missing; name == "config" && fs::is_regular_file(value, missing)) {
            addFilesNamedInConfig(value, files);
        }
    }
    return files;
}

std::vector<std::string> filesReadBy(const SourceSpec& source)
{
    std::vector<std::string> files;
    for (const std::string& written : source.inputs) {
        const std::string input = isPreset(written) ? expandPreset({{written}, {}, {}}).inputs.front() : written;
        if (isSimulator(input)) {
            continue;
        }
        std::ranges::move(Url::schemeOf(input).empty() ? std::vector{pathOf(input)} : filesNamedByUrl(input),
                          std::back_inserter(files));
    }
    return files;
}

bool isAmongInputs(const std::string& path, const std::vector<std::string>& inputs)
{
    // What is written to a terminal or a socket is not what is read from it.
    std::error_code missing;
    return !fs::is_character_file(path, missing) && !fs::is_socket(path, missing) &&
           std::ranges::any_of(inputs, [&](const std::string& input) { return isReadAs(path, input); });
}

void checkReplaceable(const OutputPath& output)
{
    const std::string& path = output.path;
    if (const std::optional<std::string> recording = recordingServedBy(path); recording && isRecording(*recording)) {
        throw UsageError(path + " belongs to the recording " + *recording);
    }
    if (std::error_code missing; !fs::is_regular_file(path, missing)) {
        return;
    }
    if (isSegment(finalPath(path))) {
        throw UsageError(path + " belongs to a store, and would be overwritten");
    }
    const bool isStream = standardStreamAt(path).has_value();
    if (output.kind == OutputKind::Recording && isStream) {
        throw UsageError(path + " is named for the recording, and for standard output or error");
    }
    if (isRecording(path) || isRecording(finalPath(path))) {
        if (output.kind != OutputKind::Recording) {
            throw UsageError(path + " is a recording, and would be overwritten");
        }
    } else if (isInUse(path, FileUse::Stream)) {
        throw UsageError(path + " is still being written by another run");
    } else if (output.kind != OutputKind::AlertsLog && !isStream &&
               (isInUse(path, FileUse::Log) || holdsAlerts(path))) {
        throw UsageError(path + " is an alerts log, and would be overwritten");
    }
}

void checkOutputFiles(std::vector<OutputPath> outputs, const std::vector<std::string>& inputs)
{
    std::erase_if(outputs, [](const OutputPath& output) { return output.path.empty(); });
    for (auto output = outputs.begin(); output != outputs.end(); ++output) {
        const std::string& path = output->path;
        checkWritable(path);
        if (isAmongInputs(path, inputs)) {
            throw UsageError(path + " is among the inputs: it would be overwritten, or read as data the next time");
        }
        if (std::any_of(outputs.begin(), output, [&](const OutputPath& other) { return collide(*output, other); })) {
            throw UsageError(path + " is named for two outputs");
        }
        checkReplaceable(*output);
    }
}

void checkStandardOutput(const std::vector<std::string>& inputs)
{
    if (const std::string harmed = harmedByStream(standardOutput, inputs); !harmed.empty()) {
        throw UsageError("standard output is redirected to " + harmed);
    }
}

void checkStandardError(const std::vector<std::string>& inputs)
{
    const std::string harmed = harmedByStream("/dev/stderr", inputs);
    if (harmed.empty()) {
        return;
    }
    if (harmedByStream(standardOutput, inputs).empty()) {
        dup2(STDOUT_FILENO, STDERR_FILENO);
    } else {
        dup2(openForWriting("/dev/null", 0).get(), STDERR_FILENO);
    }
    throw UsageError("standard error is redirected to " + harmed);
}

} // namespace tidemark
