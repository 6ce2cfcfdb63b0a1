#include "engine/index/cuda/channels/channel_arrays.h"

#include "engine/index/cuda/nvtx_range.h"

#include <algorithm>

namespace tidemark {
namespace {

/// Up to this many readings are packed into the plan, which saves a copy to the device.
constexpr std::size_t mostPackedByChoice = 8192;
/// The working memory of a pass is some 22 bytes for each narrow key, and 38 for a wide one.
constexpr std::size_t mostPassKeys = std::size_t{1} << 25;

struct BatchExtent {
    std::size_t updates = 0;
    std::size_t fresh = 0;
    std::size_t held = 0;
    /// That of any part with readings.
    Batch batch;
};

BatchExtent extentOf(std::span<const CountedPart> parts)
{
    BatchExtent extent;
    for (const CountedPart& part : parts) {
        const std::size_t fresh = readingsIn(part.batch.updates);
        extent.updates += part.batch.updates.size();
        extent.fresh += fresh;
        extent.held += part.heldBefore;
        extent.batch = fresh > 0 ? part.batch : extent.batch;
    }
    return extent;
}

/// All the batch's readings, if the device can fetch them as they lie and that is worth it. Otherwise none.
template <class Number>
std::span<const Number> readingsInPlace(const BatchExtent& extent)
{
    const Readings readings = extent.batch.readings;
    const bool suit = extent.fresh > mostPackedByChoice && extent.batch.windows == nullptr &&
                      readings.width() == widthOf<Number> && isPinned(readings.bytes().data());
    return suit ? readings.as<Number>() : std::span<const Number>();
}

} // namespace

template <class Key>
ChannelArrays<Key>::ChannelArrays(const Quantiles& quantiles, const BackendTuning& tuning)
    : m_quantiles(quantiles), m_mostBytes(tuning.gpuBytes), m_resources(tuning)
{
}

template <class Key>
TransferShares ChannelArrays<Key>::run(std::span<const CountedPart> parts, std::optional<std::size_t> readingsAtOnce)
{
    const NvtxRange range("channels");
    const BatchExtent extent = extentOf(parts);
    const std::span<const Number> inPlace = readingsInPlace<Number>(extent);
    m_cutter.start(parts, limitsFor(extent.held, readingsAtOnce), !inPlace.empty());
    // With nothing to overlap, another stream only adds latency.
    cudaStream_t stream = m_stream.get();
    cudaStream_t uploadStream = extent.fresh > mostPackedByChoice ? m_uploadStream.get() : stream;
    m_timer.started(extent.updates, m_uploadStream.get(), uploadStream);

    for (bool first = true; !m_cutter.isDone(); first = false) {
        PassInFlight& flight = m_flights[m_passes++ % m_flights.size()];
        collect(flight);
        awaitWork(flight.finished.get(), m_resources.timeout());
        m_cutter.cutNext(flight.pass);
        const ChannelPass<Key> pass = planAndUpload(flight, inPlace, uploadStream);
        if (first) { // Later uploads hide behind the computing.
            m_timer.uploaded(uploadStream);
        }
        if (uploadStream != stream) {
            check(cudaEventRecord(m_uploaded.get(), uploadStream));
            check(cudaStreamWaitEvent(stream, m_uploaded.get()));
        }
        launchChannelMerge(pass, stream);
        launchChannelAnswer(pass, m_quantiles, stream);
        if (m_cutter.isDone()) {
            m_timer.answered(stream);
        }
        check(cudaEventRecord(flight.answered.get(), stream));
        launchChannelSurvivors(pass, stream);
        check(cudaEventRecord(flight.finished.get(), stream));
    }
    for (std::size_t age = 0; age < m_flights.size(); ++age) {
        collect(m_flights[(m_passes + age) % m_flights.size()]);
    }
    return m_timer.collected(m_resources.timeout());
}

/// Under a cap on memory, the working memory is kept to about half of it.
template <class Key>
PassCutter::Limits ChannelArrays<Key>::limitsFor(std::size_t held, std::optional<std::size_t> readingsAtOnce) const
{
    const std::size_t keys = std::min(mostPassKeys, m_mostBytes.value_or(SIZE_MAX) / (8 * sizeof(Key)));
    const std::uint32_t wanted = passReadingsFor(static_cast<std::uint32_t>(std::min<std::size_t>(held, UINT32_MAX)));
    const std::size_t readings = std::min<std::size_t>(wanted, keys / 2);
    if (readingsAtOnce && *readingsAtOnce < readings) {
        return {std::max<std::size_t>(*readingsAtOnce, 1), std::min(keys, 4 * *readingsAtOnce)};
    }
    return {std::max<std::size_t>(readings, 1), keys};
}

/// Readings in place go first, so that they travel while the host plans.
template <class Key>
ChannelPass<Key> ChannelArrays<Key>::planAndUpload(PassInFlight& flight, std::span<const Number> inPlace,
                                                   cudaStream_t stream)
{
    ChannelPassMemory<Number>& memory = flight.memory;
    if (const std::size_t count = flight.pass.end - flight.pass.start; !inPlace.empty() && count > 0) {
        check(cudaMemcpyAsync(memory.readings.prepare(count, m_resources), &inPlace[flight.pass.start],
                              count * sizeof(Number), cudaMemcpyHostToDevice, stream));
    }
    const ChannelPass<Key> pass = m_plan.plan(flight.pass, !inPlace.empty(), memory);
    check(cudaMemcpyAsync(memory.planOnDevice.data(), memory.plan.data(), memory.planBytes, cudaMemcpyHostToDevice,
                          stream));
    return pass;
}

template <class Key>
void ChannelArrays<Key>::collect(PassInFlight& flight) const
{
    if (flight.pass.cuts.empty()) {
        return;
    }
    const NvtxRange range("collect");
    awaitWork(flight.answered.get(), m_resources.timeout());
    std::size_t row = 0;
    for (const Cut& cut : flight.pass.cuts) {
        const auto copyRows = [&](const PinnedArray<Number>& from, ReadingBuffer& to, std::size_t width) {
            if (!to.empty()) {
                std::copy_n(from.data() + row * width, cut.count * width,
                            &to.resize<Number>(to.size())[cut.first * width]);
            }
        };
        copyRows(flight.memory.answers, cut.part->results->values, m_quantiles.size());
        copyRows(flight.memory.medians, cut.part->results->stationMedians, 1);
        row += cut.count;
    }
    flight.pass.cuts.clear();
}

template <class Key>
void ChannelArrays<Key>::load(ChannelId channel, const SortedColumns& sorted)
{
    const std::vector<Key> keys = keysFrom<Key>(sorted);
    Key* const room = m_store.resize(channel, static_cast<std::uint32_t>(keys.size())).keys();
    check(cudaMemcpyAsync(room, keys.data(), keys.size() * sizeof(Key), cudaMemcpyHostToDevice, m_stream.get()));
    finish();
}

template <class Key>
std::vector<double> ChannelArrays<Key>::valuesAt(ChannelId channel, std::span<const std::uint32_t> ranks)
{
    return m_reader.valuesAt(m_store.keysOf(channel), ranks);
}

template <class Key>
std::vector<std::uint32_t> ChannelArrays<Key>::countBelow(ChannelId channel, Readings limits)
{
    return m_reader.countBelow(m_store.keysOf(channel), limits);
}

template <class Key>
Footprint ChannelArrays<Key>::footprint() const
{
    return {m_resources.footprint().bytes, m_resources.footprint().allocations, m_store.bytes(), 0};
}

template class ChannelArrays<EntryKey>;
template class ChannelArrays<WideKey>;

} // namespace tidemark
