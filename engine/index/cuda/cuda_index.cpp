#include "cuda_index.h"

namespace tidemark {

CudaIndex::CudaIndex(const Quantiles& quantiles, const BackendTuning& tuning)
    : SortedIndex(quantiles), m_pass(m_state, quantiles), m_lone(m_state, m_pass, quantiles, tuning)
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

DeviceView CudaIndex::deviceView()
{
    m_lone.catchUp();
    return {m_state.keys.data(), size(), m_state.stream.get()};
}

void CudaIndex::finish()
{
    m_lone.catchUp();
    check(cudaStreamSynchronize(m_state.stream.get()));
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
