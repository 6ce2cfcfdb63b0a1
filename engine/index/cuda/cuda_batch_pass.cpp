#include "engine/index/cuda/cuda_batch_pass.h"

#include "engine/index/cuda/kernels/short_merge.h"
#include "engine/index/cuda/kernels/tile_shape.h"
#include "engine/index/cuda/nvtx_range.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

constexpr std::size_t shortPassReadings = std::size_t{maxShortUpdates} * maxShortReadings;

std::span<const float> stretchUsed(const Batch& batch)
{
    const auto hasReadings = [](const UpdateHeader& update) { return update.count > 0; };
    const auto first = std::ranges::find_if(batch.updates, hasReadings);
    if (first == batch.updates.end()) {
        return batch.readings.first(0);
    }
    const auto last = std::ranges::find_if(batch.updates.rbegin(), batch.updates.rend(), hasReadings);
    return batch.readings.subspan(first->offset, last->offset - first->offset + last->count);
}

} // namespace

CudaBatchPass::CudaBatchPass(DeviceState& state, const Quantiles& quantiles)
    : m_state(state), m_quantiles(quantiles), m_shortReadings(allocatePinned<float>(shortPassReadings))
{
}

TransferShares CudaBatchPass::run(const IndexWork& work)
{
    const NvtxRange range("batch");
    collectAll(); // A fold may be running.
    // With nothing to overlap, more streams only add latency.
    const bool onePass = PassPlan::lengthOfPass(work.batch.updates) == work.size();
    cudaStream_t uploadStream = onePass ? m_state.stream.get() : m_uploadStream.get();
    cudaStream_t sortStream = onePass ? m_state.stream.get() : m_sortStream.get();
    m_timer.started(work.size(), m_uploadStream.get(), uploadStream);
    follow(m_state.stream.get(), sortStream); // A lone update may still be reading slots that are free now.

    for (std::size_t done = 0, passes = 0; done < work.size(); ++passes) {
        const IndexWork pass = work.slice(done, PassPlan::lengthOfPass(work.batch.updates.subspan(done)));
        Stage& stage = m_stages[passes % m_stages.size()];
        collect(stage);
        const std::span<const float> readings = stretchUsed(pass.batch);
        const Extent extent = plan(pass, readings, stage);
        PassArrays arrays = arraysFor(extent, stage);
        if (onePass && extent.updates <= maxShortUpdates && extent.longestUpdate <= maxShortReadings &&
            readings.size() <= shortPassReadings) {
            mergeShort(arrays, extent, readings, stage);
        } else {
            upload(arrays, readings, stage, uploadStream);
            if (passes == 0) { // Later uploads hide behind the computing.
                m_timer.uploaded(uploadStream);
            }
            follow(uploadStream, sortStream);
            launchExpand(arrays, extent.longestUpdate, sortStream);
            sortAndMerge(arrays, extent, stage, sortStream);
        }
        done += pass.size();
        answer(arrays, stage, done == work.size());
        stage.destination = pass.values;
    }
    collectAll();
    return m_timer.collected(m_state.share.timeout());
}

void CudaBatchPass::fold(std::span<const StationId> stations, std::uint32_t heldBefore, std::uint32_t heldAfter)
{
    const NvtxRange range("fold");
    Stage& stage = m_stages.front();
    collect(stage);
    Extent extent{.heldBefore = heldBefore, .heldAfter = heldAfter};
    for (const StationId station : stations) {
        const Slot slot = m_state.slotOfStation[station];
        stage.planned[extent.updates++] = {.station = station,
                                           .count = slot.count,
                                           .offset = slot.offset,
                                           .freshOffset = extent.freshCount,
                                           .death = static_cast<std::uint16_t>(stations.size()),
                                           .firstOfStation = true};
        extent.freshCount += slot.count;
        extent.longestUpdate = std::max(extent.longestUpdate, slot.count);
    }
    cudaStream_t stream = m_state.stream.get();
    PassArrays arrays = arraysFor(extent, stage);
    upload(arrays, {}, stage, stream);
    arrays.readings = arrays.slots;
    launchExpand(arrays, extent.longestUpdate, stream);
    check(cudaEventRecord(m_mark.get(), stream));
    sortAndMerge(arrays, extent, stage, stream);
    answer(arrays, stage, false);
    awaitWork(m_mark.get(), m_state.share.timeout());
}

CudaBatchPass::Extent CudaBatchPass::plan(const IndexWork& pass, std::span<const float> readings, Stage& stage)
{
    const NvtxRange range("plan");
    Extent extent{static_cast<std::uint32_t>(pass.size()), pass.heldBefore, pass.heldAfter.back()};
    const auto start = static_cast<std::uint32_t>(readings.data() - pass.batch.readings.data());
    for (const PassPlan::Lifetime& life : m_plan.plan(pass.batch.updates)) {
        const UpdateHeader& header = pass.batch.updates[life.update];
        Slot& slot = m_state.slotOfStation[header.station];
        if (life.firstOfStation) {
            m_state.arena.release(slot.offset, slot.count);
        }
        const bool survives = life.death == pass.size();
        if (survives) {
            slot = {m_state.arena.take(header.count), header.count};
        }
        stage.planned[life.update] = {.station = header.station,
                                      .count = header.count,
                                      .offset = header.offset - start,
                                      .freshOffset = extent.freshCount,
                                      .slot = survives ? slot.offset : noSlot,
                                      .heldAfter = pass.heldAfter[life.update],
                                      .death = life.death,
                                      .firstOfStation = life.firstOfStation};
        extent.freshCount += header.count;
        extent.longestUpdate = std::max(extent.longestUpdate, header.count);
    }
    return extent;
}

/// All but the readings.
PassArrays CudaBatchPass::arraysFor(const Extent& extent, Stage& stage)
{
    DeviceShare& share = m_state.share;
    const std::uint32_t mergedCount = extent.heldBefore + extent.freshCount;
    const std::size_t tiles = piecesFor(mergedCount, tileSize);
    const std::size_t groups = piecesFor(static_cast<std::uint32_t>(tiles), groupTiles);
    stage.sorted.prepare(extent.freshCount, share);
    return {.updates = stage.updates.prepare(maxPassUpdates, share),
            .updateCount = extent.updates,
            .fresh = m_fresh.prepare(extent.freshCount, share),
            .slots = m_state.slots.extend(m_state.arena.extent(), share),
            .heldDeaths = stage.heldDeaths.extend(m_state.slotOfStation.size(), share, neverDies & 0xff),
            .freshDeaths = stage.freshDeaths.prepare(maxPassUpdates, share),
            .merged = m_state.spare.prepare(mergedCount, share),
            .mergedCount = mergedCount,
            .lives = m_lives.prepare(tiles * tileSize, share),
            .aliveInTile = m_aliveInTile.prepare(tiles * maxPassUpdates, share),
            .aliveInGroup = m_aliveInGroup.prepare(groups * maxPassUpdates, share),
            .answers = stage.answers.get(),
            .survivors = m_state.keys.extend(extent.heldAfter, share)};
}

/// A short pass is bound by launches, not bytes. Its first kernel fetches the readings itself, which saves two copies.
void CudaBatchPass::mergeShort(PassArrays& arrays, const Extent& extent, std::span<const float> readings, Stage& stage)
{
    const NvtxRange range("short merge");
    cudaStream_t stream = m_state.stream.get();
    arrays.readings = readings.data();
    if (!readings.empty() && !isPinned(readings.data())) {
        std::ranges::copy(readings, m_shortReadings.get());
        arrays.readings = m_shortReadings.get();
    }
    launchExpandSorted(arrays, stage.planned.get(), stream);
    m_timer.uploaded(stream);
    launchShortMerge(arrays, m_state.keys.data(), extent.heldBefore, stage.sorted.data(), stream);
}

void CudaBatchPass::upload(PassArrays& arrays, std::span<const float> readings, Stage& stage, cudaStream_t stream)
{
    const NvtxRange range("upload");
    check(cudaMemcpyAsync(arrays.updates, stage.planned.get(), arrays.updateCount * sizeof(PassUpdate),
                          cudaMemcpyHostToDevice, stream));
    if (!readings.empty()) {
        float* const onDevice = stage.readings.prepare(readings.size(), m_state.share);
        check(cudaMemcpyAsync(onDevice, readings.data(), readings.size_bytes(), cudaMemcpyHostToDevice, stream));
        arrays.readings = onDevice;
    }
}

void CudaBatchPass::sortAndMerge(const PassArrays& arrays, const Extent& extent, Stage& stage, cudaStream_t sortStream)
{
    const NvtxRange range("sort and merge");
    m_sortMerge.sortByValue(arrays.fresh, stage.sorted.data(), extent.freshCount, m_state.share, sortStream);
    follow(sortStream, m_state.stream.get());
    m_sortMerge.merge(m_state.keys.data(), extent.heldBefore, stage.sorted.data(), extent.freshCount, arrays.merged,
                      m_state.share, m_state.stream.get());
}

void CudaBatchPass::answer(const PassArrays& arrays, Stage& stage, bool lastOfBatch)
{
    const NvtxRange range("answer");
    cudaStream_t stream = m_state.stream.get();
    launchAnswer(arrays, m_quantiles, stream);
    if (lastOfBatch) {
        m_timer.answered(stream);
    }
    check(cudaEventRecord(stage.answered.get(), stream));
    stage.inFlight = true;
    launchKeepSurvivors(arrays, stream);
}

/// What is put on `later` from now on waits for what is on `earlier` so far.
void CudaBatchPass::follow(cudaStream_t earlier, cudaStream_t later)
{
    if (earlier != later) {
        check(cudaEventRecord(m_mark.get(), earlier));
        check(cudaStreamWaitEvent(later, m_mark.get()));
    }
}

/// Afterwards the stage is free: only keepSurvivors may still be running, and it reads nothing of the stage's.
void CudaBatchPass::collect(Stage& stage) const
{
    if (std::exchange(stage.inFlight, false)) {
        const NvtxRange range("collect");
        awaitWork(stage.answered.get(), m_state.share.timeout());
        const std::span<float> destination = std::exchange(stage.destination, {});
        std::copy_n(stage.answers.get(), destination.size(), destination.begin());
    }
}

void CudaBatchPass::collectAll()
{
    for (Stage& stage : m_stages) {
        collect(stage);
    }
}

} // namespace tidemark
