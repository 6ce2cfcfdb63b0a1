// What follows every predictor's last line: the kernels that call it.

template <class P>
concept TidemarkNamesScan = requires { &P::scan; };

template <class P>
__device__ void tidemarkScanWith(P& predictor, const tidemark::Fleet& fleet)
{
    if constexpr (TidemarkNamesScan<P>) {
        predictor.scan(fleet);
    }
}

/// Its layout is that of Shape on the host.
extern "C" __device__ const unsigned long long tidemarkShape[] = {
    sizeof(Predictor), sizeof(Outputs) / sizeof(TidemarkOutput), TidemarkNamesScan<Predictor>, sizeof(TidemarkOutput)};

extern "C" __global__ void tidemarkStart(Predictor* predictor)
{
    new (predictor) Predictor;
}

extern "C" __global__ void __launch_bounds__(tidemark::scanThreads)
    tidemarkScan(tidemark::Fleet fleet, Predictor* predictor)
{
    tidemarkScanWith(*predictor, fleet);
}

extern "C" __global__ void tidemarkPredict(tidemark::Fleet fleet, Predictor* predictor, Outputs* row)
{
    Outputs outputs;
    memset(&outputs, 0xff, sizeof outputs); // NaN: an output that is not set stays empty.
    predictor->predict(fleet, outputs);
    *row = outputs;
}
