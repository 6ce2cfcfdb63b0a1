// The simplest predictor: the median of all readings, which equals the p50 column.

TIDEMARK_OUTPUTS(median);

struct Predictor {
    __device__ void predict(const Fleet& fleet, Outputs& out)
    {
        if (fleet.count > 0) {
            out.median = fleet.value(fleet.count / 2);
        }
    }
};
