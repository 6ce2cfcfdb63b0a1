// This follows the predictor's last line. Its macros must not change the names from here on, of which these few
// are usual ones.

#undef State
#undef Row
#undef Output
#undef measured
#undef blockThreads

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
