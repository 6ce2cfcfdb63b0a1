#pragma once

#include "engine/index/cuda/kernels/probe_kernel.h"

namespace tidemark {

/// Reads a sorted array in device memory, after the work that is queued on a stream. SortedArray describes the
/// functions.
template <class Key>
class KeyReader {
public:
    KeyReader(cudaStream_t stream, GpuTimeout timeout) : m_stream(stream), m_timeout(timeout) {}

    void copyTo(std::span<const Key> keys, SortedColumns& columns) const;
    std::vector<double> valuesAt(std::span<const Key> keys, std::span<const std::uint32_t> ranks);
    std::vector<std::uint32_t> countBelow(std::span<const Key> keys, Readings limits);

private:
    void probe(Probe kind, std::span<const Key> keys, std::span<Key> probes);

    cudaStream_t m_stream;
    GpuTimeout m_timeout;
    Pinned<Key> m_probes;
};

} // namespace tidemark
