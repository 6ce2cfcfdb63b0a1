// The fleet's centre, as the mean of seven evenly spaced ranks, and a guess at its next value. The guess comes from a
// filter over the centre's last eight changes, whose weights are learnt by normalised least mean squares.

TIDEMARK_DOUBLE_OUTPUTS(centre, next_centre);

constexpr unsigned ranks = 7;
constexpr int taps = 8;

/// NaN if no readings are held.
__device__ double measure(const Fleet& fleet)
{
    double sum = 0;
    for (unsigned long long i = 1; i <= ranks; ++i) {
        sum += fleet.exactValue(fleet.count * i / (ranks + 1));
    }
    return fleet.rounded(sum / ranks);
}

struct Predictor {
    float weights[taps];
    /// The latest first.
    float changes[taps];
    float guessedChange;
    /// How far to move the weights for each unit of error and of change.
    float step;
    double last;
    bool hasLast;

    __device__ void predict(double centre, Outputs& out)
    {
        if (isnan(centre)) {
            return;
        }
        const float change = hasLast ? centre - last : 0;
        const float correction = (change - guessedChange) * step;
        float power = 1e-30F;
        guessedChange = 0;
        for (int i = taps - 1; i >= 0; --i) {
            weights[i] = fmaf(correction, changes[i], weights[i]);
            changes[i] = i > 0 ? changes[i - 1] : change;
            guessedChange = fmaf(weights[i], changes[i], guessedChange);
            power = fmaf(changes[i], changes[i], power);
        }
        step = 0.01F / power;
        last = centre;
        hasLast = true;
        out.centre = centre;
        out.next_centre = centre + guessedChange;
    }
};
