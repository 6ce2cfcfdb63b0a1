// This follows the predictor's last line, in the program of sorted_runs.cuh.

#include "engine/analysis/predictor/prelude/users_file.cuh"

extern "C" __global__ void tidemarkStart(tidemark_prelude::SortedArguments tidemarkArguments)
{
    tidemark_prelude::startState<TidemarkFile>(tidemarkArguments);
}

extern "C" __global__ void __launch_bounds__(tidemark::scanThreads)
    tidemarkScan(tidemark_prelude::SortedArguments tidemarkArguments)
{
    tidemark_prelude::runScan<TidemarkFile>(tidemarkArguments);
}

extern "C" __global__ void tidemarkPredict(tidemark_prelude::SortedArguments tidemarkArguments)
{
    tidemark_prelude::runPredict<TidemarkFile>(tidemarkArguments);
}

extern "C" __global__ void tidemarkLone(tidemark_prelude::SortedArguments tidemarkArguments)
{
    tidemark_prelude::followLoneUpdate<TidemarkFile>(tidemarkArguments);
}

extern "C" __global__ void tidemarkInspect(tidemark_prelude::SortedArguments tidemarkArguments)
{
    tidemarkNoteOutputs();
    tidemark_prelude::inspectFile<TidemarkFile>(tidemarkArguments);
}
