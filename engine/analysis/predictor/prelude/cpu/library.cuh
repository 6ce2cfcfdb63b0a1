// This follows the predictor's last line, in the program of runs.cuh.

#include "engine/analysis/predictor/prelude/users_file.cuh"

extern "C" __attribute__((visibility("default"))) const tidemark_prelude::Library tidemarkLibrary =
    tidemark_prelude::libraryOf<TidemarkFile>(tidemarkOutputNames);
