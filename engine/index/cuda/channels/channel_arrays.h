#pragma once

#include "engine/index/cuda/channels/channel_plan.h"
#include "engine/index/cuda/key_reader.h"
#include "engine/index/cuda/stage_timer.h"

#include <array>

namespace tidemark {

/// Holds all channels' readings on the device at one width, and runs the passes over them. While one pass is computed,
/// the next are planned and uploaded.
template <class Key>
class ChannelArrays {
public:
    using Number = NumberOf<Key>;

    ChannelArrays(const Quantiles& quantiles, const BackendTuning& tuning);
    ChannelArrays(const ChannelArrays&) = delete;
    ChannelArrays& operator=(const ChannelArrays&) = delete;
    ~ChannelArrays() { m_resources.awaitStreamsQuietly(); }

    /// Fills in the medians, and the quantiles of every update that leaves its channel non-empty. There must be at
    /// least one part, and no readings wider than the keys.
    TransferShares run(std::span<const CountedPart> parts, std::optional<std::size_t> readingsAtOnce);
    /// Fills an empty channel. The columns have the keys' width.
    void load(ChannelId channel, const SortedColumns& sorted);
    void clear(ChannelId channel) { m_store.clear(channel); }

    void copyTo(ChannelId channel, SortedColumns& columns) { m_reader.copyTo(m_store.keysOf(channel), columns); }
    std::vector<double> valuesAt(ChannelId channel, std::span<const std::uint32_t> ranks);
    /// The limits have the keys' width.
    std::vector<std::uint32_t> countBelow(ChannelId channel, Readings limits);
    void finish() { awaitWork(m_stream.get(), m_resources.timeout()); }
    Footprint footprint() const;

private:
    struct PassInFlight {
        /// It has no cuts once the answers are collected.
        PassCutter::Pass pass;
        ChannelPassMemory<Number> memory;
        CudaEvent answered = createEvent();
        /// The plan is read until then.
        CudaEvent finished = createEvent();
    };

    PassCutter::Limits limitsFor(std::size_t held, std::optional<std::size_t> readingsAtOnce) const;
    ChannelPass<Key> planAndUpload(PassInFlight& flight, std::span<const Number> inPlace, cudaStream_t stream);
    void collect(PassInFlight& flight) const;

    Quantiles m_quantiles;
    std::optional<std::size_t> m_mostBytes;
    DeviceResources m_resources;
    Stream m_stream = m_resources.openStream();
    Stream m_uploadStream = m_resources.openStream();
    CudaEvent m_uploaded = createEvent();
    ChannelStore<Key> m_store{m_resources};
    ChannelPlan<Key> m_plan{m_resources, m_store};
    KeyReader<Key> m_reader{m_stream.get(), m_resources.timeout()};
    PassCutter m_cutter;
    std::array<PassInFlight, 3> m_flights;
    std::size_t m_passes = 0;
    StageTimer m_timer;
};

} // namespace tidemark
