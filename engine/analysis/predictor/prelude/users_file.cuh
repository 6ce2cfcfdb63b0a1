// This follows the predictor's last line. Its names are unusual, so that the predictor's macros leave them alone.

struct TidemarkFile {
    using State = Predictor;
    using Row = Outputs;
    using Output = TidemarkOutput;

    template <class TidemarkFleet>
    __device__ static auto measured(const TidemarkFleet& tidemarkFleet)
    {
        return measure(tidemarkFleet);
    }
};
