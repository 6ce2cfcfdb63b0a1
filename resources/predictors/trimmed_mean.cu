// The mean of all readings but the lowest and the highest tenth, and the same smoothed over the runs so far.
// It shows an exact sum, and the fastest form with state: measure() has none, so it runs for all updates of a batch at
// once, and only predict() runs in order.

TIDEMARK_DOUBLE_OUTPUTS(trimmed_mean, smoothed);

/// NaN if no readings are held.
__device__ double measure(const Fleet& fleet)
{
    const unsigned cut = fleet.count / 10;
    return fleet.rounded(fleet.sum(cut, fleet.count - cut) / (fleet.count - 2 * cut));
}

struct Predictor {
    double level;
    bool hasLevel;

    __device__ void predict(double mean, Outputs& out)
    {
        if (!isnan(mean)) {
            level = hasLevel ? level + (mean - level) * 0.01 : mean;
            hasLevel = true;
            out.trimmed_mean = mean;
            out.smoothed = level;
        }
    }
};
