#pragma once

#include "engine/index/backend.h"
#include "engine/index/distribution.h"
#include "engine/pipeline/channels/channel.h"

#include <map>

namespace tidemark {

/// The indexes of all channels on one backend. Most channels share one, so that on a GPU one pass serves them all.
class IndexSet {
public:
    /// The backend must outlive it.
    IndexSet(const Backend& backend, const Quantiles& quantiles, std::optional<std::size_t> readingsAtOnce);

    /// Channel 0's.
    SortedIndex& first() { return *m_first; }
    /// For a channel that has an index of its own.
    SortedIndex& ownOf(ChannelId channel);
    bool hasSeveralOwn() const { return !m_own.empty(); }
    ChannelIndex& shared();

    /// Gives the channel just its fleet's readings, and returns their quantiles. Channel 0's index must be empty.
    ReadingBuffer load(const Channel& channel);
    std::vector<Entry> entriesOf(const Channel& channel);
    Distribution distributionOf(const Channel& channel);

    /// These are as in SortedIndex, for all of them.
    void finish();
    Footprint footprint() const;

private:
    std::unique_ptr<SortedIndex> create() const;

    const Backend& m_backend;
    const Quantiles m_quantiles;
    const std::optional<std::size_t> m_readingsAtOnce;
    std::unique_ptr<SortedIndex> m_first = create();
    std::map<ChannelId, std::unique_ptr<SortedIndex>> m_own;
    /// Null until it is needed.
    std::unique_ptr<ChannelIndex> m_shared;
};

} // namespace tidemark
