// The widest gap between two neighbouring readings, where it begins, and the id of the station just above it.
// A gap that opens shows a fleet splitting in two, or one station leaving the others.

TIDEMARK_OUTPUTS(gap, gap_from, station_above);

struct Predictor {
    /// The gap's bits, which order as it does, and then its rank, inverted so that the lowest of equal gaps wins.
    unsigned long long widest;

    __device__ void scan(const Fleet& fleet)
    {
        unsigned long long best = 0;
        for (unsigned long long above = 1 + gridThread(); above < fleet.count; above += gridSize) {
            const unsigned long long bits = __float_as_uint(fleet.value(above) - fleet.value(above - 1));
            best = max(best, bits << 32 | ~static_cast<unsigned>(above));
        }
        best = reduceBlock(best, [](unsigned long long a, unsigned long long b) { return max(a, b); });
        if (threadIdx.x == 0) {
            atomicMax(&widest, best);
        }
    }

    __device__ void predict(const Fleet& fleet, Outputs& out)
    {
        if (fleet.count > 1) {
            const unsigned above = ~static_cast<unsigned>(widest);
            out.gap = __uint_as_float(widest >> 32);
            out.gap_from = fleet.value(above - 1);
            out.station_above = fleet.stationAt(above);
        }
        widest = 0;
    }
};
