#include "cuda_index.h"

namespace tidemark {

CudaIndex::CudaIndex(const Quantiles& quantiles)
    : SortedIndex(quantiles), m_lone(m_state, quantiles), m_pass(m_state, quantiles)
{
}

CudaIndex::~CudaIndex()
{
    cudaStreamSynchronize(m_state.stream.get()); // A kernel may still be using the members' memory.
}

std::vector<Entry> CudaIndex::entries()
{
    std::vector<EntryKey> keys(size());
    if (!keys.empty()) {
        check(cudaMemcpyAsync(keys.data(), m_state.keys.data(), keys.size() * sizeof(EntryKey), cudaMemcpyDeviceToHost,
                              m_state.stream.get()));
    }
    finish();
    return entriesOf(keys);
}

void CudaIndex::finish()
{
    check(cudaStreamSynchronize(m_state.stream.get()));
}

TransferShares CudaIndex::run(const IndexWork& work)
{
    m_state.slotOfStation.resize(stationCount());
    return CudaLoneUpdates::suits(work) ? m_lone.run(work) : m_pass.run(work);
}

} // namespace tidemark
