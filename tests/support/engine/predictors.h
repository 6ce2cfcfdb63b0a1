#pragma once

#include <string>

namespace tidemark::test {

/// The source of a predictor whose outputs are the median and the number of runs so far. It is the one that an emulated
/// GPU can run. With a scan() it runs on the sorted array, and without one within the batch passes.
inline std::string countingMedian(bool withScan)
{
    std::string source = R"(
TIDEMARK_DOUBLE_OUTPUTS(median, runs);
struct Predictor {
    double runs;
    __device__ void predict(const Fleet& fleet, Outputs& out) { out = {fleet.exactValue(fleet.count / 2), ++runs}; }
)";
    source += withScan ? "    __device__ void scan(const Fleet&) {}\n};" : "};";
    return source;
}

} // namespace tidemark::test
