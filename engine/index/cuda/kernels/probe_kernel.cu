#include "engine/index/cuda/kernels/probe_kernel.h"

#include "engine/index/cuda/kernels/tile.cuh"

namespace tidemark {
namespace {

template <class Key>
__global__ void answerProbes(Probe kind, const Key* keys, std::uint32_t held, Key* probes, std::uint32_t count)
{
    const std::uint32_t at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) {
        probes[at] =
            kind == Probe::KeyAt ? keys[static_cast<std::uint32_t>(probes[at])] : countBelow(keys, held, probes[at]);
    }
}

template <class Key>
__global__ void splitKeys(const Key* keys, std::uint32_t held, NumberOf<Key>* values, StationId* stations)
{
    const std::uint32_t at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < held) {
        values[at] = valueOf(keys[at]);
        stations[at] = stationOf(keys[at]);
    }
}

} // namespace

template <class Key>
void launchProbes(Probe kind, const Key* keys, std::uint32_t held, Key* probes, std::uint32_t count,
                  cudaStream_t stream)
{
    answerProbes<<<piecesFor(count, tileThreads), tileThreads, 0, stream>>>(kind, keys, held, probes, count);
    check(cudaGetLastError());
}

template <class Key>
void launchSplitKeys(const Key* keys, std::uint32_t held, NumberOf<Key>* values, StationId* stations,
                     cudaStream_t stream)
{
    splitKeys<<<piecesFor(held, tileThreads), tileThreads, 0, stream>>>(keys, held, values, stations);
    check(cudaGetLastError());
}

template void launchProbes(Probe, const EntryKey*, std::uint32_t, EntryKey*, std::uint32_t, cudaStream_t);
template void launchProbes(Probe, const WideKey*, std::uint32_t, WideKey*, std::uint32_t, cudaStream_t);
template void launchSplitKeys(const EntryKey*, std::uint32_t, float*, StationId*, cudaStream_t);
template void launchSplitKeys(const WideKey*, std::uint32_t, double*, StationId*, cudaStream_t);

} // namespace tidemark
