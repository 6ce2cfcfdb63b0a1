#include "engine/index/cuda/key_reader.h"

#include "engine/index/cuda/cuda_waits.h"

#include <algorithm>

namespace tidemark {

template <class Key>
void KeyReader<Key>::copyTo(std::span<const Key> keys, SortedColumns& columns) const
{
    awaitWork(m_stream, m_timeout);
    std::vector<Key> onHost(keys.size());
    if (!keys.empty()) {
        check(cudaMemcpy(onHost.data(), keys.data(), keys.size_bytes(), cudaMemcpyDeviceToHost));
    }
    fillColumns<Key>(onHost, columns);
}

template <class Key>
std::vector<double> KeyReader<Key>::valuesAt(std::span<const Key> keys, std::span<const std::uint32_t> ranks)
{
    std::vector<Key> probes(ranks.begin(), ranks.end());
    probe(Probe::KeyAt, keys, probes);
    std::vector<double> values(probes.size());
    std::ranges::transform(probes, values.begin(), [](Key key) { return widened(valueOf(key)); });
    return values;
}

template <class Key>
std::vector<std::uint32_t> KeyReader<Key>::countBelow(std::span<const Key> keys, Readings limits)
{
    std::vector<Key> probes(limits.size());
    std::ranges::transform(limits.as<NumberOf<Key>>(), probes.begin(),
                           [](NumberOf<Key> limit) { return makeKey(limit, 0); });
    probe(Probe::RankOf, keys, probes);
    return {probes.begin(), probes.end()};
}

template <class Key>
void KeyReader<Key>::probe(Probe kind, std::span<const Key> keys, std::span<Key> probes)
{
    constexpr std::size_t mostAtOnce = 2048;
    if (!m_probes) {
        m_probes = allocatePinned<Key>(mostAtOnce);
    }
    for (std::size_t done = 0; done < probes.size(); done += mostAtOnce) {
        const std::span<Key> part = probes.subspan(done, std::min(mostAtOnce, probes.size() - done));
        std::ranges::copy(part, m_probes.get());
        launchProbes(kind, keys.data(), static_cast<std::uint32_t>(keys.size()), m_probes.get(),
                     static_cast<std::uint32_t>(part.size()), m_stream);
        awaitWork(m_stream, m_timeout);
        std::copy_n(m_probes.get(), part.size(), part.begin());
    }
}

template class KeyReader<EntryKey>;
template class KeyReader<WideKey>;

} // namespace tidemark
