// This follows the predictor's last line, in the program of pass_runs.cuh.

#include "engine/analysis/predictor/prelude/users_file.cuh"

#ifdef TIDEMARK_SUMS
extern "C" __global__ void __launch_bounds__(tidemark_prelude::blockThreads)
    tidemarkSumTiles(const __grid_constant__ tidemark_prelude::PassArguments tidemarkArguments)
{
    tidemark_prelude::fillTileSums(tidemarkArguments);
}
#endif

extern "C" __global__ void __launch_bounds__(TIDEMARK_MOST_THREADS)
    tidemarkPass(const __grid_constant__ tidemark_prelude::PassArguments tidemarkArguments)
{
    tidemark_prelude::runInPass<TidemarkFile>(tidemarkArguments);
}

extern "C" __global__ void __launch_bounds__(tidemark_prelude::blockThreads)
    tidemarkInOrder(const __grid_constant__ tidemark_prelude::PassArguments tidemarkArguments)
{
    tidemark_prelude::runInOrder<TidemarkFile>(tidemarkArguments);
}
