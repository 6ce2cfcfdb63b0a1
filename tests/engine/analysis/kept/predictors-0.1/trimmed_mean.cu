// The mean of all readings but the lowest and the highest tenth, and the same smoothed over the runs so far.
// It shows work that is shared by the whole GPU, and state that lasts from one run to the next.

TIDEMARK_OUTPUTS(trimmed_mean, smoothed);

struct Predictor {
    double sums[scanBlocks];
    double level;
    bool hasLevel;

    __device__ void scan(const Fleet& fleet)
    {
        const unsigned cut = fleet.count / 10;
        double sum = 0;
        for (unsigned long long rank = cut + gridThread(); rank < fleet.count - cut; rank += gridSize) {
            sum += fleet.value(rank);
        }
        sum = reduceBlock(sum, [](double a, double b) { return a + b; });
        if (threadIdx.x == 0) {
            sums[blockIdx.x] = sum;
        }
    }

    __device__ void predict(const Fleet& fleet, Outputs& out)
    {
        if (fleet.count == 0) {
            return;
        }
        double total = 0;
        for (const double sum : sums) {
            total += sum;
        }
        const double mean = total / (fleet.count - 2 * (fleet.count / 10));
        level = hasLevel ? level + (mean - level) / 100 : mean;
        hasLevel = true;
        out.trimmed_mean = mean;
        out.smoothed = level;
    }
};
