#pragma once

#include "engine/analysis/predictor/prelude/cpu/link.h"

#include <string_view>

namespace tidemark {

/// A predictor's library in this process, with variables of its own. Loading runs none of its code.
class LoadedLibrary {
public:
    /// Throws PredictorError.
    explicit LoadedLibrary(std::string_view bytes);
    LoadedLibrary(const LoadedLibrary&) = delete;
    LoadedLibrary& operator=(const LoadedLibrary&) = delete;
    ~LoadedLibrary() { unload(); }

    const tidemark_prelude::Library* operator->() const { return m_library; }

private:
    void unload() const;

    /// It stays open, because the loader tells libraries apart by their paths, and this one's has its number.
    int m_file;
    void* m_handle = nullptr;
    const tidemark_prelude::Library* m_library = nullptr;
};

} // namespace tidemark
