#include "engine/analysis/predictor/cpu/loaded_library.h"

#include "engine/analysis/predictor/predictor_compiler.h"

#include <fmt/format.h>

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <system_error>

namespace tidemark {

// The library lies in memory, since a temporary folder may forbid running what is in it.
LoadedLibrary::LoadedLibrary(std::string_view bytes) : m_file(memfd_create("tidemark-predictor", MFD_CLOEXEC))
{
    const auto fail = [this](const std::string& cause) {
        unload();
        throw PredictorError("it cannot be loaded: " + cause);
    };
    // These sections list code that the loader would run, unguarded. The GPU allows none either.
    if (bytes.find(".init_array") != std::string_view::npos || bytes.find(".fini_array") != std::string_view::npos) {
        fail("a variable outside the members must start as a constant");
    }
    if (m_file < 0 || write(m_file, bytes.data(), bytes.size()) != std::ssize(bytes)) {
        fail(std::generic_category().message(errno));
    }
    m_handle = dlopen(fmt::format("/proc/self/fd/{}", m_file).c_str(), RTLD_NOW | RTLD_LOCAL);
    m_library = static_cast<const tidemark_prelude::Library*>(m_handle != nullptr ? dlsym(m_handle, "tidemarkLibrary")
                                                                                  : nullptr);
    if (m_library == nullptr) {
        fail(dlerror()); // NOLINT(concurrency-mt-unsafe): glibc keeps one for each thread.
    }
}

void LoadedLibrary::unload() const
{
    if (m_handle != nullptr) {
        dlclose(m_handle);
    }
    if (m_file >= 0) {
        close(m_file);
    }
}

} // namespace tidemark
