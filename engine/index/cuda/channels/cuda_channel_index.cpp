#include "engine/index/cuda/channels/cuda_channel_index.h"

#include "engine/index/batch_counts.h"
#include "engine/index/cuda/channels/channel_arrays.h"
#include "engine/index/float_limit.h"

#include <utility>

namespace tidemark {
namespace {

class CudaChannelIndex final : public ChannelIndex {
public:
    CudaChannelIndex(const Quantiles& quantiles, const BackendTuning& tuning)
        : m_quantiles(quantiles), m_tuning(tuning),
          m_narrow(std::make_unique<ChannelArrays<EntryKey>>(quantiles, tuning))
    {
    }

    void apply(std::span<const ChannelWork> parts) override
    {
        m_parts.clear();
        bool bringsWide = false;
        for (const ChannelWork& part : parts) {
            m_parts.push_back({part, size(part.channel), checkBatch(part.batch)});
            bringsWide = bringsWide || (part.batch.readings.isWide() && readingsIn(part.batch.updates) > 0);
        }
        if (bringsWide && m_narrow) {
            widen();
        }
        m_wide ? applyTo(*m_wide) : applyTo(*m_narrow);
    }

    void clear(ChannelId channel) override
    {
        if (channel < m_channels.size()) {
            m_wide ? m_wide->clear(channel) : m_narrow->clear(channel);
            m_channels[channel] = {};
        }
    }

    std::uint32_t size(ChannelId channel) const override
    {
        return channel < m_channels.size() ? m_channels[channel].held : 0;
    }

    void copyTo(ChannelId channel, SortedColumns& columns) override
    {
        m_wide ? m_wide->copyTo(channel, columns) : m_narrow->copyTo(channel, columns);
    }

    std::vector<double> valuesAt(ChannelId channel, std::span<const std::uint32_t> ranks) override
    {
        return m_wide ? m_wide->valuesAt(channel, ranks) : m_narrow->valuesAt(channel, ranks);
    }

    std::vector<std::uint32_t> countBelow(ChannelId channel, std::span<const double> limits) override
    {
        if (m_wide) {
            return m_wide->countBelow(channel, limits);
        }
        std::vector<float> narrow(limits.size());
        std::ranges::transform(limits, narrow.begin(), leastFloatNotBelow);
        return m_narrow->countBelow(channel, narrow);
    }

    void findStationMedians(bool on) override { m_findsMedians = on; }
    void limitReadingsAtOnce(std::size_t readings) override { m_readingsAtOnce = readings; }
    void finish() override { m_wide ? m_wide->finish() : m_narrow->finish(); }

    Footprint footprint() const override
    {
        if (m_wide) {
            return m_wide->footprint();
        }
        return m_narrow ? m_narrow->footprint() : Footprint();
    }

private:
    struct Channel {
        std::uint32_t held = 0;
        std::vector<std::uint32_t> stationCounts;
    };

    template <class Key>
    void applyTo(ChannelArrays<Key>& arrays)
    {
        using Number = NumberOf<Key>;
        for (CountedPart& part : m_parts) {
            shapeResults<Number>(*part.results, part.batch.updates.size(), m_quantiles.size(), m_findsMedians);
            count(part);
        }
        std::erase_if(m_parts, [](const CountedPart& part) { return part.batch.updates.empty(); });
        if (m_parts.empty()) {
            return;
        }
        const TransferShares transfers = arrays.run(m_parts, m_readingsAtOnce);
        for (const CountedPart& part : m_parts) {
            Results& results = *part.results;
            results.transfers = transfers;
            blankEmptyRows(results, results.values.resize<Number>(results.values.size()));
        }
    }

    void count(CountedPart& part)
    {
        m_channels.resize(std::max<std::size_t>(m_channels.size(), part.channel + 1));
        Channel& channel = m_channels[part.channel];
        part.stations = std::max(part.stations, channel.stationCounts.size());
        channel.stationCounts.resize(part.stations);
        m_replaced.resize(std::max(m_replaced.size(), part.batch.updates.size()));
        channel.held =
            countHeld(part.batch.updates, channel.held, channel.stationCounts, m_replaced, part.results->counts);
    }

    /// The readings go by way of the host, since a cap on memory may not leave room for both widths.
    void widen()
    {
        std::vector<std::pair<ChannelId, SortedColumns>> held;
        for (ChannelId channel = 0; channel < m_channels.size(); ++channel) {
            if (size(channel) > 0) {
                m_narrow->copyTo(channel, held.emplace_back(channel, SortedColumns()).second);
            }
        }
        m_narrow.reset();
        m_wide = std::make_unique<ChannelArrays<WideKey>>(m_quantiles, m_tuning);
        for (auto& [channel, sorted] : held) {
            sorted.values.widen();
            m_wide->load(channel, std::exchange(sorted, {}));
        }
    }

    Quantiles m_quantiles;
    BackendTuning m_tuning;
    /// There is one of the two, unless widening has failed.
    std::unique_ptr<ChannelArrays<EntryKey>> m_narrow;
    std::unique_ptr<ChannelArrays<WideKey>> m_wide;
    std::vector<Channel> m_channels;
    std::vector<CountedPart> m_parts;
    std::vector<std::uint32_t> m_replaced;
    bool m_findsMedians = false;
    std::optional<std::size_t> m_readingsAtOnce;
};

} // namespace

std::unique_ptr<ChannelIndex> createCudaChannelIndex(const Quantiles& quantiles, const BackendTuning& tuning)
{
    return std::make_unique<CudaChannelIndex>(quantiles, tuning);
}

} // namespace tidemark
