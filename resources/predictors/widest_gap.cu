// The widest gap between two neighbouring readings, where it begins, and the id of the station just above it.
// A gap that opens shows a fleet splitting in two, or one station leaving the others.

TIDEMARK_DOUBLE_OUTPUTS(gap, gap_from, station_above);

struct Gap {
    double width;
    /// The rank of the reading above it.
    unsigned above;
};

/// The lowest of equal gaps wins.
__device__ Gap wider(Gap a, Gap b)
{
    return a.width > b.width || (a.width == b.width && a.above < b.above) ? a : b;
}

struct Predictor {
    Gap widestOfBlock[scanBlocks];
    unsigned blocksDone;
    Gap widest;

    __device__ void scan(const Fleet& fleet)
    {
        Gap best{-1, 0};
        for (unsigned above = 1 + gridThread(); above < fleet.count; above += gridSize) {
            const double width = fleet.wide ? fleet.exactValue(above) - fleet.exactValue(above - 1)
                                            : fleet.value(above) - fleet.value(above - 1);
            best = wider(best, {width, above});
        }
        best = reduceBlock(best, wider);

        // The last block to finish compares what all the blocks found.
        bool last = false;
        if (threadIdx.x == 0) {
            widestOfBlock[blockIdx.x] = best;
            __threadfence();
            last = atomicInc(&blocksDone, scanBlocks - 1) == scanBlocks - 1;
            __threadfence();
        }
        if (__syncthreads_or(last)) {
            best = reduceBlock(widestOfBlock[threadIdx.x], wider);
            if (last) {
                widest = best;
            }
        }
    }

    __device__ void predict(const Fleet& fleet, Outputs& out)
    {
        if (fleet.count > 1) {
            out.gap = fleet.rounded(widest.width);
            out.gap_from = fleet.exactValue(widest.above - 1);
            out.station_above = fleet.stationAt(widest.above);
        }
    }
};
