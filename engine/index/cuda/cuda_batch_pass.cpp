#include "engine/index/cuda/cuda_batch_pass.h"

#include "engine/index/cuda/kernels/short_merge.h"
#include "engine/index/cuda/kernels/tile_shape.h"
#include "engine/index/cuda/nvtx_range.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

constexpr std::size_t shortPassReadings = std::size_t{maxShortUpdates} * maxShortReadings;

template <class Number>
std::span<const Number> stretchUsed(const Batch& batch)
{
    const auto hasReadings = [](const UpdateHeader& update) { return update.count > 0; };
    const auto first = std::ranges::find_if(batch.updates, hasReadings);
    if (first == batch.updates.end()) {
        return batch.readings.as<Number>().subspan(0, 0);
    }
    const auto last = std::ranges::find_if(batch.updates.rbegin(), batch.updates.rend(), hasReadings);
    return batch.readings.as<Number>().subspan(first->offset, last->offset - first->offset + last->count);
}

std::size_t lengthOfNextPass(const IndexWork& work, std::size_t done)
{
    const std::size_t most = work.readers.pass != nullptr ? work.readers.pass->longestPass() : maxPassUpdates;
    return PassPlan::lengthOfPass(work.batch.updates.subspan(done, std::min(most, work.size() - done)),
                                  passReadingsFor(work.heldBefore));
}

} // namespace

template <class Key>
CudaBatchPass<Key>::CudaBatchPass(DeviceState<Key>& state, const Quantiles& quantiles)
    : m_state(state), m_quantiles(quantiles), m_shortReadings(allocatePinned<Number>(shortPassReadings))
{
}

template <class Key>
TransferShares CudaBatchPass<Key>::run(const IndexWork& work)
{
    const NvtxRange range("batch");
    collectAll(); // A fold may be running.
    // With nothing to overlap, more streams only add latency.
    const bool onePass = lengthOfNextPass(work, 0) == work.size();
    cudaStream_t uploadStream = onePass ? m_state.stream.get() : m_uploadStream.get();
    cudaStream_t sortStream = onePass ? m_state.stream.get() : m_sortStream.get();
    m_timer.started(work.size(), m_uploadStream.get(), uploadStream);
    orderStreams(m_state.stream.get(), sortStream); // A lone update may still be reading slots that are free now.

    for (std::size_t done = 0, passes = 0; done < work.size(); ++passes) {
        const IndexWork pass = work.subrange(done, lengthOfNextPass(work, done));
        PassBuffers& buffers = m_buffers[passes % m_buffers.size()];
        collect(buffers);
        const std::span<const Number> readings = stretchUsed<Number>(pass.batch);
        const Extent extent = plan(pass, readings, buffers);
        PassArrays<Key> arrays = arraysFor(extent, buffers);
        arrays.medians = pass.medianBytes.empty() ? nullptr : buffers.medians.get();
        if (!pass.slides.empty()) {
            uploadEarlyDeaths(arrays, extent, buffers, uploadStream);
        }
        if (onePass && extent.updates <= maxShortUpdates && extent.longestUpdate <= maxShortReadings &&
            readings.size() <= shortPassReadings) {
            mergeShort(arrays, extent, readings, buffers);
        } else {
            upload(arrays, readings, buffers, uploadStream);
            if (passes == 0) { // Later uploads hide behind the computing.
                m_timer.uploaded(uploadStream);
            }
            orderStreams(uploadStream, sortStream);
            launchExpand(arrays, extent.longestUpdate, sortStream);
            sortAndMerge(arrays, extent, buffers, sortStream);
        }
        done += pass.size();
        answer(arrays, buffers, done == work.size(), work.readers.pass);
        buffers.destination = pass.values<Number>();
        buffers.medianDestination = pass.medians<Number>();
    }
    collectAll();
    return m_timer.collected(m_state.resources.timeout());
}

template <class Key>
void CudaBatchPass<Key>::fold(std::span<const StationId> stations, std::uint32_t heldBefore, std::uint32_t heldAfter)
{
    const NvtxRange range("fold");
    PassBuffers& buffers = m_buffers.front();
    collect(buffers);
    Extent extent{.heldBefore = heldBefore, .heldAfter = heldAfter};
    for (const StationId station : stations) {
        const Slot slot = m_state.slotOfStation[station];
        buffers.planned[extent.updates++] = {.station = station,
                                             .count = slot.count,
                                             .offset = slot.offset,
                                             .freshOffset = extent.freshCount,
                                             .death = static_cast<std::uint16_t>(stations.size()),
                                             .firstOfStation = true};
        extent.freshCount += slot.count;
        extent.longestUpdate = std::max(extent.longestUpdate, slot.count);
    }
    cudaStream_t stream = m_state.stream.get();
    PassArrays<Key> arrays = arraysFor(extent, buffers);
    upload(arrays, {}, buffers, stream);
    arrays.readings = arrays.slots;
    launchExpand(arrays, extent.longestUpdate, stream);
    check(cudaEventRecord(m_mark.get(), stream));
    sortAndMerge(arrays, extent, buffers, stream);
    answer(arrays, buffers, false);
    awaitWork(m_mark.get(), m_state.resources.timeout());
}

template <class Key>
auto CudaBatchPass<Key>::plan(const IndexWork& pass, std::span<const Number> readings, PassBuffers& buffers) -> Extent
{
    const NvtxRange range("plan");
    Extent extent{static_cast<std::uint32_t>(pass.size()), pass.heldBefore, pass.heldAfter.back()};
    const auto start = static_cast<std::uint32_t>(readings.data() - pass.batch.readings.as<Number>().data());
    const std::span<const PassPlan::Lifetime> lifetimes = m_plan.plan(pass.batch.updates);
    for (const PassPlan::Lifetime& life : lifetimes) {
        const UpdateHeader& header = pass.batch.updates[life.update];
        Slot& slot = m_state.slotOfStation[header.station];
        if (life.firstOfStation) {
            m_state.arena.release(slot.offset, slot.count);
        }
        const bool survives = life.death == pass.size();
        const std::uint32_t stationCount = pass.stationCount(life.update);
        if (survives) {
            slot = {m_state.arena.take(stationCount), stationCount, pass.slideOf(life.update) != nullptr};
        }
        buffers.planned[life.update] = {.station = header.station,
                                        .count = header.count,
                                        .offset = header.offset - start,
                                        .freshOffset = extent.freshCount,
                                        .slot = survives && !slot.isStale ? slot.offset : noSlot,
                                        .heldAfter = pass.heldAfter[life.update],
                                        .stationCount = stationCount,
                                        .death = life.death,
                                        .firstOfStation = life.firstOfStation};
        extent.freshCount += header.count;
        extent.longestUpdate = std::max(extent.longestUpdate, header.count);
    }
    if (pass.onlyAdded) {
        extent.earlyDeaths = m_slidePlan.plan(pass, lifetimes, buffers.planned.get());
    }
    return extent;
}

/// Sets every array except the readings, which upload() or mergeShort() sets.
template <class Key>
PassArrays<Key> CudaBatchPass<Key>::arraysFor(const Extent& extent, PassBuffers& buffers)
{
    DeviceResources& resources = m_state.resources;
    const std::uint32_t mergedCount = extent.heldBefore + extent.freshCount;
    const std::size_t tiles = piecesFor(mergedCount, tileSize);
    const std::size_t groups = piecesFor(static_cast<std::uint32_t>(tiles), groupTiles);
    buffers.sorted.prepare(extent.freshCount, resources);
    return {.updates = buffers.updates.prepare(maxPassUpdates, resources),
            .updateCount = extent.updates,
            .fresh = {m_fresh.prepare(extent.freshCount, resources), extent.freshCount},
            .slots = m_state.slots.extend(m_state.arena.extent(), resources),
            .heldDeaths = buffers.heldDeaths.extend(m_state.slotOfStation.size(), resources, neverDies & 0xff),
            .freshDeaths = buffers.freshDeaths.prepare(maxPassUpdates, resources),
            .merged = m_state.spare.prepare(tiles * tileSize, resources),
            .mergedCount = mergedCount,
            .lives = m_lives.prepare(tiles * tileSize, resources),
            .aliveInTile = m_aliveInTile.prepare(tiles * maxPassUpdates, resources),
            .aliveInGroup = m_aliveInGroup.prepare(groups * maxPassUpdates, resources),
            .answers = buffers.answers.get(),
            .survivors = m_state.keys.extend(extent.heldAfter, resources)};
}

/// The time of a short pass goes to launches and not to bytes. So its first kernel reads the readings from the host
/// itself, which saves two copies.
template <class Key>
void CudaBatchPass<Key>::mergeShort(PassArrays<Key>& arrays, const Extent& extent, std::span<const Number> readings,
                                    PassBuffers& buffers)
{
    const NvtxRange range("short merge");
    cudaStream_t stream = m_state.stream.get();
    arrays.readings = readings.data();
    if (!readings.empty() && !isPinned(readings.data())) {
        std::ranges::copy(readings, m_shortReadings.get());
        arrays.readings = m_shortReadings.get();
    }
    launchExpandSorted(arrays, buffers.planned.get(), stream);
    m_timer.uploaded(stream);
    launchShortMerge(arrays, m_state.keys.data(), extent.heldBefore, buffers.sorted.data(), stream);
}

template <class Key>
void CudaBatchPass<Key>::upload(PassArrays<Key>& arrays, std::span<const Number> readings, PassBuffers& buffers,
                                cudaStream_t stream)
{
    const NvtxRange range("upload");
    check(cudaMemcpyAsync(arrays.updates, buffers.planned.get(), arrays.updateCount * sizeof(PassUpdate),
                          cudaMemcpyHostToDevice, stream));
    if (!readings.empty()) {
        Number* const onDevice = buffers.readings.prepare(readings.size(), m_state.resources);
        check(cudaMemcpyAsync(onDevice, readings.data(), readings.size_bytes(), cudaMemcpyHostToDevice, stream));
        arrays.readings = onDevice;
    }
}

/// Neither they nor the readings of such a pass are pinned. Copying them waits for the stream without a timeout, so
/// that wait is made here.
template <class Key>
void CudaBatchPass<Key>::uploadEarlyDeaths(PassArrays<Key>& arrays, const Extent& extent, PassBuffers& buffers,
                                           cudaStream_t stream)
{
    awaitWork(stream, m_state.resources.timeout());
    if (const std::span<const EarlyDeath<Key>> deaths = extent.earlyDeaths; !deaths.empty()) {
        EarlyDeath<Key>* const onDevice = buffers.earlyDeaths.prepare(deaths.size(), m_state.resources);
        check(cudaMemcpyAsync(onDevice, deaths.data(), deaths.size_bytes(), cudaMemcpyHostToDevice, stream));
        arrays.earlyDeaths = onDevice;
        arrays.earlyDeathCount = static_cast<std::uint32_t>(deaths.size());
    }
}

template <class Key>
void CudaBatchPass<Key>::sortAndMerge(const PassArrays<Key>& arrays, const Extent& extent, PassBuffers& buffers,
                                      cudaStream_t sortStream)
{
    const NvtxRange range("sort and merge");
    const FreshKeys<Key> sorted{buffers.sorted.data(), extent.freshCount};
    m_sortMerge.sortByValue(arrays.fresh, sorted, m_state.resources, sortStream);
    orderStreams(sortStream, m_state.stream.get());
    m_sortMerge.merge(m_state.keys.data(), extent.heldBefore, sorted, arrays.merged, m_state.resources,
                      m_state.stream.get());
}

template <class Key>
void CudaBatchPass<Key>::answer(const PassArrays<Key>& arrays, PassBuffers& buffers, bool lastOfBatch,
                                PassReader* reader)
{
    const NvtxRange range("answer");
    cudaStream_t stream = m_state.stream.get();
    launchAnswer(arrays, m_quantiles, stream);
    if (reader != nullptr) {
        const std::size_t scratchBytes =
            reader->scratchBytes(piecesFor(arrays.mergedCount, tileSize), arrays.updateCount);
        reader->read({arrays.merged, arrays.mergedCount, arrays.lives, arrays.aliveInTile, arrays.aliveInGroup,
                      arrays.updates, arrays.updateCount, arrays.readings,
                      scratchBytes > 0 ? m_readersScratch.prepare(scratchBytes, m_state.resources) : nullptr, stream,
                      m_state.resources.timeout(), widthOf<Number>});
    }
    if (lastOfBatch) {
        m_timer.answered(stream);
    }
    check(cudaEventRecord(buffers.answered.get(), stream));
    buffers.inFlight = true;
    launchKeepSurvivors(arrays, stream);
}

/// Makes work that is queued on `later` from now on wait for the work that is queued on `earlier` so far.
template <class Key>
void CudaBatchPass<Key>::orderStreams(cudaStream_t earlier, cudaStream_t later)
{
    if (earlier != later) {
        check(cudaEventRecord(m_mark.get(), earlier));
        check(cudaStreamWaitEvent(later, m_mark.get()));
    }
}

/// Waits for the pass's answers and copies them out. The buffers are then free: only keepSurvivors may still be
/// running, and it reads none of them.
template <class Key>
void CudaBatchPass<Key>::collect(PassBuffers& buffers) const
{
    if (std::exchange(buffers.inFlight, false)) {
        const NvtxRange range("collect");
        awaitWork(buffers.answered.get(), m_state.resources.timeout());
        const std::span<Number> destination = std::exchange(buffers.destination, {});
        std::copy_n(buffers.answers.get(), destination.size(), destination.begin());
        const std::span<Number> medians = std::exchange(buffers.medianDestination, {});
        std::copy_n(buffers.medians.get(), medians.size(), medians.begin());
    }
}

template <class Key>
void CudaBatchPass<Key>::collectAll()
{
    for (PassBuffers& buffers : m_buffers) {
        collect(buffers);
    }
}

template class CudaBatchPass<EntryKey>;
template class CudaBatchPass<WideKey>;

} // namespace tidemark
