#include "engine/analysis/predictor/cuda/cuda_code.h"
#include "engine/analysis/predictor/prelude_files.h"

#include <fmt/format.h>

#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>

namespace tidemark {
namespace {

/// NVRTC is loaded on first use, so that Tidemark starts where it is not installed.
void* nvrtcLibrary()
{
    static void* const library = [] {
        void* const installed = dlopen(TIDEMARK_NVRTC_NAME, RTLD_NOW);
        return installed != nullptr ? installed : dlopen(TIDEMARK_NVRTC_FOLDER "/" TIDEMARK_NVRTC_NAME, RTLD_NOW);
    }();
    return library;
}

template <typename Function>
Function* nvrtcFunction(const char* name)
{
    void* const address = dlsym(nvrtcLibrary(), name);
    if (address == nullptr) {
        throw PredictorError(fmt::format("{} has no {}", TIDEMARK_NVRTC_NAME, name));
    }
    return reinterpret_cast<Function*>(address);
}

#define NVRTC(name) nvrtcFunction<decltype(name)>(#name)

void checkNvrtc(nvrtcResult result)
{
    if (result != NVRTC_SUCCESS) {
        throw PredictorError(fmt::format("NVRTC: {}", NVRTC(nvrtcGetErrorString)(result)));
    }
}

std::string logOf(nvrtcProgram program)
{
    constexpr std::size_t longestLog = 4000;
    std::size_t size = 0;
    checkNvrtc(NVRTC(nvrtcGetProgramLogSize)(program, &size));
    std::string log(size, '\0');
    checkNvrtc(NVRTC(nvrtcGetProgramLog)(program, log.data()));
    log.resize(log.find_last_not_of(std::string_view("\0\n ", 3)) + 1);
    return log.size() > longestLog ? log.substr(0, log.rfind('\n', longestLog)) + "\n..." : log;
}

/// An error in the lines that call the predictor only follows from one in the user's file, or from something it lacks.
std::string explainErrors(const std::string& path, const std::string& log)
{
    const std::size_t firstOfOurs = log.starts_with(preludeFolder) ? 0 : log.find(fmt::format("\n{}", preludeFolder));
    const std::string usersPart = log.substr(0, firstOfOurs);
    if (usersPart.find("error") != std::string::npos) {
        return fmt::format("{} does not compile:\n{}", path, usersPart.substr(0, usersPart.find_last_not_of('\n') + 1));
    }
    const std::string firstLine = log.substr(0, log.find('\n', usersPart.size() + 1));
    if (firstLine.find("users_file.cuh") == std::string::npos && firstLine.find("forms.cuh") == std::string::npos) {
        return fmt::format("{} does not compile:\n{}", path, log);
    }
    return fmt::format("{} does not compile: {}\n{}", path, whatAPredictorNeeds, firstLine);
}

/// The user's text between two files of the prelude, compiled.
class NvrtcProgram {
public:
    /// `name` is "sorted" or "pass".
    NvrtcProgram(const std::string& path, const std::string& source, std::string_view name,
                 std::vector<std::string> options)
    {
        std::vector<const char*> paths;
        std::vector<const char*> texts;
        for (const PreludeFile& file : preludeFiles()) {
            paths.push_back(file.path);
            texts.push_back(file.text);
        }
        const std::string whole =
            fmt::format("{}\n\n#include \"{}cuda/{}_kernels.cuh\"\n", source, preludeFolder, name);
        nvrtcProgram program = nullptr;
        checkNvrtc(NVRTC(nvrtcCreateProgram)(&program, whole.c_str(), path.c_str(), static_cast<int>(paths.size()),
                                             texts.data(), paths.data()));
        m_program.reset(program);

        // Without contraction, plain arithmetic gives the same bits as on the CPU.
        // No --generate-line-info: it writes the path into the PTX as it is, where a quote in it is a syntax error.
        options.insert(options.end(), {fmt::format("--pre-include={}cuda/{}_runs.cuh", preludeFolder, name),
                                       "--include-path=" + std::filesystem::absolute(path).parent_path().string(),
                                       "--std=c++20", "--device-as-default-execution-space", "--fmad=false"});
        std::vector<const char*> arguments(options.size());
        std::ranges::transform(options, arguments.begin(), &std::string::c_str);
        if (NVRTC(nvrtcCompileProgram)(program, static_cast<int>(arguments.size()), arguments.data()) !=
            NVRTC_SUCCESS) {
            throw PredictorError(explainErrors(path, logOf(program)));
        }
    }

    std::string warnings() const { return logOf(m_program.get()); }
    std::string ptx() const { return output(NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX)); }
    std::string machineCode() const { return output(NVRTC(nvrtcGetCUBINSize), NVRTC(nvrtcGetCUBIN)); }

private:
    struct Destroy {
        void operator()(nvrtcProgram program) const { destroy(&program); }
        decltype(&nvrtcDestroyProgram) destroy;
    };

    std::string output(decltype(&nvrtcGetPTXSize) getSize, decltype(&nvrtcGetPTX) get) const
    {
        std::size_t size = 0;
        checkNvrtc(getSize(m_program.get(), &size));
        std::string bytes(size, '\0');
        checkNvrtc(get(m_program.get(), bytes.data()));
        return bytes;
    }

    std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, Destroy> m_program{nullptr, {NVRTC(nvrtcDestroyProgram)}};
};

} // namespace

std::string whyPredictorsCannotCompile()
{
    return nvrtcLibrary() != nullptr ? ""
                                     : "NVRTC (" TIDEMARK_NVRTC_NAME
                                       "), which compiles predictors, is not installed; it comes with the CUDA toolkit";
}

std::unique_ptr<CompiledPredictor> compileForGpu(const std::string& path, const std::string& source, int architecture)
{
    if (const std::string cause = whyPredictorsCannotCompile(); !cause.empty()) {
        throw PredictorError(path + ": " + cause);
    }
    const std::string target = fmt::format("--gpu-architecture=sm_{}", architecture);
    const NvrtcProgram sorted(path, source, "sorted", {target});
    const std::optional<PredictorTraits> traits = traitsIn(sorted.ptx());
    if (!traits) {
        throw PredictorError(path + ": it must name its outputs with TIDEMARK_OUTPUTS");
    }
    auto code = std::make_unique<CudaCode>(path, *traits);
    code->warnings = sorted.warnings();
    code->architecture = architecture;
    code->hasOtherVariables = traits->hasOtherVariables;
    code->sortedProgram = sorted.machineCode();
    if (traits->suitsPass) {
        std::vector<std::string> options = {
            target, fmt::format("-DTIDEMARK_MOST_THREADS={}", traits->walks ? CudaCode::mostWalkers : 32)};
        if (traits->sums) {
            options.emplace_back("-DTIDEMARK_SUMS");
        }
        code->passProgram = NvrtcProgram(path, source, "pass", options).machineCode();
    }
    return code;
}

} // namespace tidemark
