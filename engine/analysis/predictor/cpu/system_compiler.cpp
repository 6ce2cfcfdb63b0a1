#include "engine/analysis/predictor/cpu/system_compiler.h"

#include "engine/analysis/predictor/cpu/child_program.h"
#include "engine/analysis/predictor/cpu/private_folder.h"
#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/analysis/predictor/prelude_files.h"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <unistd.h>

#include <cfenv>
#include <fstream>
#include <sstream>

namespace tidemark {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds compileTimeLimit{60};
/// The compiler knows the user's file by this name, so no character of the real one needs escaping.
constexpr std::string_view standInName = "tidemark-users-file";

/// Empty if there is no such file.
std::string contentsOf(const fs::path& file)
{
    std::ostringstream text;
    text << std::ifstream(file, std::ios::binary).rdbuf();
    return std::move(text).str();
}

std::string programAround(std::string source)
{
    // The prelude turns __shared__ into static, which may not be said twice.
    boost::replace_all(source, "static __shared__", "__shared__");
    boost::replace_all(source, "__shared__ static", "__shared__");
    return fmt::format("#include <{0}cpu/runs.cuh>\n#line 1 \"{1}\"\n{2}\n\n#include <{0}cpu/library.cuh>\n",
                       preludeFolder, standInName, source);
}

/// GCC and Clang both take these.
std::vector<std::string> compilerArguments(const std::string& compiler, const fs::path& folder, const fs::path& library)
{
    std::vector<std::string> all = {compiler, "-isystem", folder, "-idirafter", ".", "-o", library};
    const auto add = [&all](const std::string& options) {
        std::istringstream words(options);
        all.insert(all.end(), std::istream_iterator<std::string>(words), {});
    };
    add("-std=c++20 -O2 -pipe -shared -fPIC -fvisibility=hidden");
    add("-Wunused-variable -Wno-narrowing -fdiagnostics-color=never");
    // The language is that of the GPU, with its arithmetic.
    add("-nostdinc -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-builtin-printf -fno-strict-aliasing");
    add("-ffp-contract=off -fno-math-errno -fwrapv -fno-finite-loops");
    add(fmt::format("-DTIDEMARK_ROUND_rn={} -DTIDEMARK_ROUND_rz={} -DTIDEMARK_ROUND_ru={} -DTIDEMARK_ROUND_rd={}",
                    FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD));
    // Mistakes must end in a signal that can be caught, before they have written over something.
    add("-fsanitize=bounds,return -fsanitize-undefined-trap-on-error -fstack-clash-protection -fno-stack-protector");
#ifdef __x86_64__
    add(__builtin_cpu_supports("sse4.1") ? "-msse4.1" : "");
#endif
    add("-x c++ - -nostdlib -Wl,-z,defs -lm -lc -lgcc");
    return all;
}

/// The compiler's messages that have a line, each as "PATH(5): error: ...", which is NVRTC's form.
class CompilerLog {
public:
    CompilerLog(std::string path, const fs::path& folder, std::string log) : m_path(std::move(path))
    {
        boost::erase_all(log, folder.string() + "/");
        std::istringstream lines(log);
        for (std::string line; m_messages.size() < longest && std::getline(lines, line);) {
            add(line.substr(0, longest));
        }
        m_start = boost::replace_all_copy(boost::trim_copy(log.substr(0, longest)), standInName, m_path);
    }

    std::string warnings() const { return boost::trim_copy(m_messages); }

    /// An error in the lines that call the predictor only follows from one in the user's file, or from something it
    /// lacks. The assembler's and the linker's have no line.
    std::string explanation() const
    {
        if (boost::contains(m_messages, "): error")) {
            return fmt::format("{} does not compile:{}", m_path, m_messages);
        }
        return m_callersError.empty()
                   ? fmt::format("{} does not compile:\n{}", m_path, m_start)
                   : fmt::format("{} does not compile: {}\n{}", m_path, whatAPredictorNeeds, m_callersError);
    }

private:
    static constexpr std::size_t longest = 4000;

    /// It takes the form "FILE:5:9: ...".
    void add(const std::string& line)
    {
        const std::size_t end = line.find(": ");
        const std::size_t column = end == std::string::npos ? end : line.rfind(':', end - 1);
        const std::size_t row = column == std::string::npos ? column : line.rfind(':', column - 1);
        if (row == std::string::npos || line.find_first_not_of("0123456789:", row) != end + 1) {
            return;
        }
        const std::string file = line.substr(0, row);
        const std::string text = boost::replace_first_copy(line.substr(end), ": fatal error", ": error");
        const std::string message = fmt::format("{}({}){}", pathOf(file), line.substr(row + 1, column - row - 1), text);
        const bool isError = text.starts_with(": error");
        if (!file.starts_with(preludeFolder) || (isError && !callsThePredictor(file.substr(preludeFolder.size())))) {
            m_messages += "\n" + message;
        } else if (isError && m_callersError.empty()) {
            m_callersError = message;
        }
    }

    static bool callsThePredictor(std::string_view file)
    {
        return file == "users_file.cuh" || file == "forms.cuh" || file == "cpu/runs.cuh" || file == "cpu/library.cuh";
    }

    std::string pathOf(const std::string& file) const
    {
        if (file == standInName) {
            return m_path;
        }
        return file.starts_with(preludeFolder)
                   ? file
                   : (fs::absolute(m_path).parent_path() / file).lexically_normal().string();
    }

    std::string m_path;
    std::string m_messages;
    std::string m_callersError;
    std::string m_start;
};

SharedLibrary compileIn(const PrivateFolder& folder, const std::string& path, const std::string& source,
                        const std::stop_token& stop)
{
    for (const PreludeFile& file : preludeFiles()) {
        folder.write(file.path, file.text);
    }
    // The text comes on the standard input, so its includes are looked for in the working folder.
    const fs::path usersFolder = fs::absolute(path).parent_path();
    const fs::path library = folder.path() / "predictor.so";
    const ChildProgram compiler{.arguments = compilerArguments(findSystemCompiler(), folder.path(), library),
                                .workingFolder = fs::is_directory(usersFolder) ? usersFolder : folder.path(),
                                .temporaryFolder = folder.path(),
                                .input = folder.write("input", programAround(source)),
                                .log = folder.path() / "log",
                                .timeLimit = compileTimeLimit,
                                .processGroup = folder.processGroup()};
    if (!compiler.run(stop)) {
        throw PredictorError(fmt::format("{} has not compiled within {} s", path, compileTimeLimit.count()));
    }
    std::string bytes = contentsOf(library);
    const CompilerLog log(path, folder.path(), contentsOf(compiler.log));
    if (bytes.empty()) {
        throw PredictorError(log.explanation());
    }
    return {std::move(bytes), log.warnings()};
}

} // namespace

std::string findSystemCompiler()
{
    const char* const given = std::getenv("PATH"); // NOLINT(concurrency-mt-unsafe): nothing sets it.
    for (const char* const name : {"c++", "g++", "clang++"}) {
        std::istringstream folders(given != nullptr ? given : "/usr/bin");
        for (std::string folder; std::getline(folders, folder, ':');) {
            if (const fs::path file = fs::path(folder) / name; file.is_absolute() && access(file.c_str(), X_OK) == 0) {
                return file;
            }
        }
    }
    return {};
}

std::string whyCpuPredictorsCannotCompile()
{
    return findSystemCompiler().empty() ? "no C++ compiler is installed, which predictors need on the CPU; install the "
                                          "package g++"
                                        : "";
}

SharedLibrary compileToLibrary(const std::string& path, const std::string& source, const std::stop_token& stop)
{
    if (const std::string cause = whyCpuPredictorsCannotCompile(); !cause.empty()) {
        throw PredictorError(path + ": " + cause);
    }
    try {
        return compileIn(PrivateFolder(), path, source, stop);
    } catch (const std::system_error& error) {
        throw PredictorError(fmt::format("{} cannot be compiled: {}", path, error.what()));
    }
}

} // namespace tidemark
