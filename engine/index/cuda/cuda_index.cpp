#include "engine/index/cuda/cuda_index.h"

#include <algorithm>

namespace tidemark {

CudaIndex::CudaIndex(const Quantiles& quantiles, const BackendTuning& tuning)
    : SortedIndex(quantiles), m_state{DeviceResources(tuning)}, m_pass(m_state, quantiles),
      m_lone(m_state, m_pass, quantiles, tuning)
{
}

std::vector<Entry> CudaIndex::entries()
{
    finish();
    std::vector<EntryKey> keys(size());
    if (!keys.empty()) {
        check(cudaMemcpy(keys.data(), m_state.keys.data(), keys.size() * sizeof(EntryKey), cudaMemcpyDeviceToHost));
    }
    return entriesOf(keys);
}

void CudaIndex::keysAt(std::span<std::uint64_t> probes)
{
    probe(Probe::KeyAt, probes);
}

void CudaIndex::ranksOf(std::span<std::uint64_t> probes)
{
    probe(Probe::RankOf, probes);
}

void CudaIndex::probe(Probe kind, std::span<std::uint64_t> probes)
{
    constexpr std::size_t mostAtOnce = 2048;
    if (!m_probes) {
        m_probes = allocatePinned<std::uint64_t>(mostAtOnce);
    }
    m_lone.catchUp();
    for (std::size_t done = 0; done < probes.size(); done += mostAtOnce) {
        const std::span<std::uint64_t> part = probes.subspan(done, std::min(mostAtOnce, probes.size() - done));
        std::ranges::copy(part, m_probes.get());
        launchProbes(kind, m_state.keys.data(), size(), m_probes.get(), static_cast<std::uint32_t>(part.size()),
                     m_state.stream.get());
        awaitWork(m_state.stream.get(), m_state.resources.timeout());
        std::copy_n(m_probes.get(), part.size(), part.begin());
    }
}

Footprint CudaIndex::footprint() const
{
    const Footprint& all = m_state.resources.footprint();
    return {all.bytes, all.allocations, m_state.keys.bytes() + m_state.spare.bytes(), m_state.slots.bytes()};
}

DeviceView CudaIndex::deviceView()
{
    m_lone.catchUp();
    return {m_state.keys.data(), size(), m_state.stream.get(), m_state.resources.timeout()};
}

DeviceColumns CudaIndex::deviceColumns()
{
    m_lone.catchUp();
    float* const values = m_values.prepare(size(), m_state.resources);
    StationId* const stations = m_stations.prepare(size(), m_state.resources);
    launchSplitKeys(m_state.keys.data(), size(), values, stations, m_state.stream.get());
    return {values, stations, m_state.stream.get()};
}

void CudaIndex::finish()
{
    m_lone.catchUp();
    awaitWork(m_state.stream.get(), m_state.resources.timeout());
}

TransferShares CudaIndex::run(const IndexWork& work)
{
    m_state.slotOfStation.resize(stationCount());
    if (CudaLoneUpdates::suits(work)) {
        return m_lone.run(work);
    }
    m_lone.handOver();
    return m_pass.run(work);
}

} // namespace tidemark
