#include "engine/index/cuda/cuda_index.h"

#include <algorithm>

namespace tidemark {

CudaIndex::CudaIndex(const Quantiles& quantiles, const BackendTuning& tuning)
    : SortedArray(quantiles), m_state{DeviceResources(tuning)}, m_pass(m_state, quantiles),
      m_lone(m_state, m_pass, quantiles, tuning)
{
}

SortedColumns CudaIndex::columns()
{
    finish();
    std::vector<EntryKey> keys(size());
    if (!keys.empty()) {
        check(cudaMemcpy(keys.data(), m_state.keys.data(), keys.size() * sizeof(EntryKey), cudaMemcpyDeviceToHost));
    }
    return columnsOf<EntryKey>(keys);
}

std::vector<double> CudaIndex::valuesAt(std::span<const std::uint32_t> ranks)
{
    std::vector<std::uint64_t> probes(ranks.begin(), ranks.end());
    probe(Probe::KeyAt, probes);
    std::vector<double> values(probes.size());
    std::ranges::transform(probes, values.begin(), [](EntryKey key) { return widened(valueOf(key)); });
    return values;
}

std::vector<std::uint32_t> CudaIndex::countBelow(Readings limits)
{
    std::vector<std::uint64_t> probes(limits.size());
    std::ranges::transform(limits.as<float>(), probes.begin(), [](float limit) { return makeKey(limit, 0); });
    probe(Probe::RankOf, probes);
    return {probes.begin(), probes.end()};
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
    m_state.slotOfStation.resize(work.stations);
    if (CudaLoneUpdates::suits(work)) {
        return m_lone.run(work);
    }
    m_lone.handOver();
    return m_pass.run(work);
}

} // namespace tidemark
