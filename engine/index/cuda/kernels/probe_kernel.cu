#include "engine/index/cuda/kernels/probe_kernel.h"

#include "engine/index/cuda/kernels/tile.cuh"

namespace tidemark {
namespace {

__global__ void answerProbes(Probe kind, const EntryKey* keys, std::uint32_t held, std::uint64_t* probes,
                             std::uint32_t count)
{
    const std::uint32_t at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) {
        probes[at] = kind == Probe::KeyAt ? keys[probes[at]] : countBelow(keys, held, probes[at]);
    }
}

__global__ void splitKeys(const EntryKey* keys, std::uint32_t held, float* values, StationId* stations)
{
    const std::uint32_t at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < held) {
        values[at] = valueOf(keys[at]);
        stations[at] = stationOf(keys[at]);
    }
}

} // namespace

void launchProbes(Probe kind, const EntryKey* keys, std::uint32_t held, std::uint64_t* probes, std::uint32_t count,
                  cudaStream_t stream)
{
    answerProbes<<<piecesFor(count, tileThreads), tileThreads, 0, stream>>>(kind, keys, held, probes, count);
    check(cudaGetLastError());
}

void launchSplitKeys(const EntryKey* keys, std::uint32_t held, float* values, StationId* stations, cudaStream_t stream)
{
    splitKeys<<<piecesFor(held, tileThreads), tileThreads, 0, stream>>>(keys, held, values, stations);
    check(cudaGetLastError());
}

} // namespace tidemark
