#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/analysis/predictor/predictor_text.h"

#include <fmt/format.h>

#include <dlfcn.h>
#include <nvrtc.h>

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

} // namespace

std::string whyPredictorsCannotCompile()
{
    return nvrtcLibrary() != nullptr ? ""
                                     : "NVRTC (" TIDEMARK_NVRTC_NAME
                                       "), which compiles predictors, is not installed; it comes with the CUDA toolkit";
}

std::string compilePredictor(const std::string& path, const std::string& source, int architecture)
{
    if (const std::string cause = whyPredictorsCannotCompile(); !cause.empty()) {
        throw PredictorError(path + ": " + cause);
    }
    constexpr std::string_view appendedFile = "tidemark_calls";
    const std::string whole = fmt::format("{}\n\n#line 1 \"{}\"\n{}", source, appendedFile, predictorKernels);
    const char* const preludeName = "tidemark_prelude";
    nvrtcProgram program = nullptr;
    checkNvrtc(NVRTC(nvrtcCreateProgram)(&program, whole.c_str(), path.c_str(), 1, &predictorPrelude, &preludeName));
    const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, NVRTC(nvrtcDestroyProgram));

    const std::string target = fmt::format("--gpu-architecture=sm_{}", architecture);
    const std::string includes = "--include-path=" + std::filesystem::absolute(path).parent_path().string();
    // No --generate-line-info: it writes the path into the PTX as it is, where a quote in it is a syntax error.
    const std::array options = {target.c_str(), includes.c_str(), "--std=c++20", "--pre-include=tidemark_prelude",
                                "--device-as-default-execution-space"};
    if (NVRTC(nvrtcCompileProgram)(program, options.size(), options.data()) != NVRTC_SUCCESS) {
        // An error in Tidemark's appended lines only follows from one in the user's file, or from something it lacks.
        const std::string log = logOf(program);
        const std::string usersPart = log.substr(0, log.find(fmt::format("{}(", appendedFile)));
        if (usersPart.find("error") != std::string::npos) {
            throw PredictorError(fmt::format("{} does not compile:\n{}", path,
                                             usersPart.substr(0, usersPart.find_last_not_of('\n') + 1)));
        }
        throw PredictorError(fmt::format("{} does not compile: it needs TIDEMARK_OUTPUTS(name, ...); and a struct "
                                         "Predictor with void predict(const Fleet&, Outputs&)\n{}",
                                         path, log.substr(0, log.find('\n', usersPart.size()))));
    }
    std::size_t size = 0;
    checkNvrtc(NVRTC(nvrtcGetCUBINSize)(program, &size));
    std::string code(size, '\0');
    checkNvrtc(NVRTC(nvrtcGetCUBIN)(program, code.data()));
    return code;
}

} // namespace tidemark
