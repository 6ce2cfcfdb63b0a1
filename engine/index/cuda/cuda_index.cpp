#include "engine/index/cuda/cuda_index.h"

#include <algorithm>

namespace tidemark {
namespace {

template <class Key>
std::vector<Key> keysFrom(const SortedColumns& sorted)
{
    std::vector<Key> keys(sorted.stations.size());
    std::ranges::transform(sorted.values.view().as<NumberOf<Key>>(), sorted.stations, keys.begin(),
                           [](NumberOf<Key> value, StationId station) { return makeKey(value, station); });
    return keys;
}

} // namespace

template <class Key>
CudaIndex<Key>::CudaIndex(const Quantiles& quantiles, const BackendTuning& tuning)
    : SortedArray(quantiles), m_state{DeviceResources(tuning)}, m_pass(m_state, quantiles),
      m_lone(m_state, m_pass, quantiles, tuning)
{
}

template <class Key>
void CudaIndex<Key>::copyTo(SortedColumns& columns)
{
    finish();
    std::vector<Key> keys(size());
    if (!keys.empty()) {
        check(cudaMemcpy(keys.data(), m_state.keys.data(), keys.size() * sizeof(Key), cudaMemcpyDeviceToHost));
    }
    fillColumns<Key>(keys, columns);
}

template <class Key>
std::vector<double> CudaIndex<Key>::valuesAt(std::span<const std::uint32_t> ranks)
{
    std::vector<Key> probes(ranks.begin(), ranks.end());
    probe(Probe::KeyAt, probes);
    std::vector<double> values(probes.size());
    std::ranges::transform(probes, values.begin(), [](Key key) { return widened(valueOf(key)); });
    return values;
}

template <class Key>
std::vector<std::uint32_t> CudaIndex<Key>::countBelow(Readings limits)
{
    std::vector<Key> probes(limits.size());
    std::ranges::transform(limits.as<NumberOf<Key>>(), probes.begin(),
                           [](NumberOf<Key> limit) { return makeKey(limit, 0); });
    probe(Probe::RankOf, probes);
    return {probes.begin(), probes.end()};
}

template <class Key>
void CudaIndex<Key>::probe(Probe kind, std::span<Key> probes)
{
    constexpr std::size_t mostAtOnce = 2048;
    if (!m_probes) {
        m_probes = allocatePinned<Key>(mostAtOnce);
    }
    m_lone.catchUp();
    for (std::size_t done = 0; done < probes.size(); done += mostAtOnce) {
        const std::span<Key> part = probes.subspan(done, std::min(mostAtOnce, probes.size() - done));
        std::ranges::copy(part, m_probes.get());
        launchProbes(kind, m_state.keys.data(), size(), m_probes.get(), static_cast<std::uint32_t>(part.size()),
                     m_state.stream.get());
        awaitWork(m_state.stream.get(), m_state.resources.timeout());
        std::copy_n(m_probes.get(), part.size(), part.begin());
    }
}

template <class Key>
Footprint CudaIndex<Key>::footprint() const
{
    const Footprint& all = m_state.resources.footprint();
    return {all.bytes, all.allocations, m_state.keys.bytes() + m_state.spare.bytes(), m_state.slots.bytes()};
}

template <class Key>
DeviceView CudaIndex<Key>::deviceView()
{
    m_lone.catchUp();
    return m_state.view(size(), m_lastStation);
}

template <class Key>
DeviceColumns CudaIndex<Key>::deviceColumns()
{
    m_lone.catchUp();
    NumberOf<Key>* const values = m_values.prepare(size(), m_state.resources);
    StationId* const stations = m_stations.prepare(size(), m_state.resources);
    launchSplitKeys(m_state.keys.data(), size(), values, stations, m_state.stream.get());
    return {values, stations, m_state.stream.get()};
}

template <class Key>
void CudaIndex<Key>::finish()
{
    m_lone.catchUp();
    awaitWork(m_state.stream.get(), m_state.resources.timeout());
}

template <class Key>
TransferShares CudaIndex<Key>::run(const IndexWork& work)
{
    m_state.slotOfStation.resize(work.stations);
    m_lastStation = work.batch.updates.back().station;
    if (!work.onlyAdded && goesOneByOne(work)) {
        return m_lone.run(work);
    }
    m_lone.handOver();
    return m_pass.run(work);
}

template <class Key>
void CudaIndex<Key>::copyIn(const SortedColumns& sorted, const Batch& byStation, std::size_t stations)
{
    const auto upload = [this]<class T>(const std::vector<T>& from, DeviceArray<T>& to) {
        cudaStream_t stream = m_state.stream.get();
        T* const room = to.prepare(from.size(), m_state.resources);
        check(cudaMemcpyAsync(room, from.data(), from.size() * sizeof(T), cudaMemcpyHostToDevice, stream));
        awaitWork(stream, m_state.resources.timeout());
    };
    upload(keysFrom<Key>(sorted), m_state.keys);

    m_state.slotOfStation.resize(stations);
    for (const UpdateHeader& update : byStation.updates) {
        m_state.slotOfStation[update.station] = {m_state.arena.take(update.count), update.count};
    }
    std::vector<NumberOf<Key>> slots(m_state.arena.extent());
    for (const UpdateHeader& update : byStation.updates) {
        std::ranges::copy(byStation.readingsOf(update).as<NumberOf<Key>>(),
                          &slots[m_state.slotOfStation[update.station].offset]);
    }
    upload(slots, m_state.slots);
}

template class CudaIndex<EntryKey>;
template class CudaIndex<WideKey>;

} // namespace tidemark
