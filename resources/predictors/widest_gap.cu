// The widest gap between two neighbouring readings, where it begins, and the id of the station just above it.
// A gap that opens shows a fleet splitting in two, or one station leaving the others.
// It shows a reduction over all readings.

TIDEMARK_DOUBLE_OUTPUTS(gap, gap_from, station_above);

struct Predictor {
    __device__ void predict(const Fleet& fleet, Outputs& out)
    {
        const auto exactGap = [](const Fleet::Reading& above) { return above.exactValue() - above.exactPrevious(); };
        const auto quickGap = [](const Fleet::Reading& above) { return above.value() - above.previous(); };
        const Fleet::Found widest = fleet.wide ? fleet.greatest(exactGap) : fleet.greatest(quickGap);
        if (fleet.count > 1) {
            out.gap = fleet.rounded(widest.value);
            out.gap_from = fleet.exactValue(widest.rank - 1);
            out.station_above = fleet.stationAt(widest.rank);
        }
    }
};
