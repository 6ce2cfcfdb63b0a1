#include "cuda_batch_pass.h"

#include "tile_shape.h"

#include <algorithm>

namespace tidemark {
namespace {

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

CudaBatchPass::CudaBatchPass(DeviceState& state, const Quantiles& quantiles) : m_state(state), m_quantiles(quantiles) {}

TransferShares CudaBatchPass::run(const IndexWork& work)
{
    constexpr std::uint64_t batchesPerTiming = 16;
    const bool timed = m_batches++ % batchesPerTiming == 0;
    const auto start = std::chrono::steady_clock::now();
    if (timed) {
        check(cudaEventRecord(m_timedStart.get(), m_uploadStream.get()));
    }
    for (std::size_t done = 0, passes = 0; done < work.size(); ++passes) {
        const IndexWork pass = work.slice(done, PassPlan::lengthOfPass(work.batch.updates.subspan(done)));
        Stage& stage = m_stages[passes % m_stages.size()];
        collect(stage);
        const Extent extent = plan(pass, stage);
        if (pass.size() == work.size()) {
            upload(pass, extent, stage, m_state.stream.get()); // With nothing to overlap, an event only adds latency.
        } else {
            upload(pass, extent, stage, m_uploadStream.get());
            check(cudaEventRecord(stage.uploaded.get(), m_uploadStream.get()));
            check(cudaStreamWaitEvent(m_state.stream.get(), stage.uploaded.get()));
        }
        if (timed && passes == 0) { // Later uploads hide behind the computing.
            check(cudaEventRecord(m_timedUpload.get(), m_state.stream.get()));
        }
        done += pass.size();
        compute(pass, extent, stage, timed && done == work.size());
    }
    for (Stage& stage : m_stages) {
        collect(stage);
    }
    if (timed) {
        measureShares(std::chrono::steady_clock::now() - start);
    }
    return m_shares;
}

/// What the device's clock does not account for went on getting the answers to the host.
void CudaBatchPass::measureShares(std::chrono::duration<double, std::milli> onHost)
{
    float uploadMs = 0;
    float onDeviceMs = 0;
    check(cudaEventSynchronize(m_timedStart.get()));
    check(cudaEventElapsedTime(&uploadMs, m_timedStart.get(), m_timedUpload.get()));
    check(cudaEventElapsedTime(&onDeviceMs, m_timedStart.get(), m_timedAnswer.get()));
    const double onDevice = std::clamp(onDeviceMs / onHost.count(), 0.0, 1.0);
    m_shares = {std::clamp(uploadMs / onHost.count(), 0.0, onDevice), 1 - onDevice};
}

CudaBatchPass::Extent CudaBatchPass::plan(const IndexWork& pass, Stage& stage)
{
    Extent extent{stretchUsed(pass.batch)};
    const auto start = static_cast<std::uint32_t>(extent.readings.data() - pass.batch.readings.data());
    for (const PassPlan::Lifetime& life : m_plan.plan(pass.batch.updates)) {
        const UpdateHeader& header = pass.batch.updates[life.update];
        std::uint32_t& slot = m_state.slotOfStation[header.station];
        if (life.firstOfStation) {
            m_state.arena.release(slot, pass.replaced[life.update]);
        }
        const bool survives = life.death == pass.size();
        if (survives) {
            slot = m_state.arena.take(header.count);
        }
        stage.planned[life.update] = {.station = header.station,
                                      .count = header.count,
                                      .offset = header.offset - start,
                                      .freshOffset = extent.freshCount,
                                      .slot = survives ? slot : noSlot,
                                      .heldAfter = pass.heldAfter[life.update],
                                      .death = life.death,
                                      .firstOfStation = life.firstOfStation};
        extent.freshCount += header.count;
        extent.longestUpdate = std::max(extent.longestUpdate, header.count);
    }
    return extent;
}

void CudaBatchPass::upload(const IndexWork& pass, const Extent& extent, Stage& stage, cudaStream_t stream)
{
    PassUpdate* const updates = stage.updates.prepare(maxPassUpdates, m_state.footprint);
    float* const readings = stage.readings.prepare(maxPassReadings, m_state.footprint);
    check(cudaMemcpyAsync(updates, stage.planned.get(), pass.size() * sizeof(PassUpdate), cudaMemcpyHostToDevice,
                          stream));
    if (!extent.readings.empty()) {
        check(cudaMemcpyAsync(readings, extent.readings.data(), extent.readings.size_bytes(), cudaMemcpyHostToDevice,
                              stream));
    }
}

void CudaBatchPass::compute(const IndexWork& pass, const Extent& extent, Stage& stage, bool timed)
{
    Footprint& footprint = m_state.footprint;
    cudaStream_t stream = m_state.stream.get();
    const std::uint32_t mergedCount = pass.heldBefore + extent.freshCount;
    const std::uint32_t tiles = piecesFor(mergedCount, tileSize);
    EntryKey* const merged = m_state.spare.prepare(mergedCount, footprint);
    const PassArrays arrays{
        .updates = stage.updates.data(),
        .updateCount = static_cast<std::uint32_t>(pass.size()),
        .readings = stage.readings.data(),
        .fresh = m_fresh.prepare(extent.freshCount, footprint),
        .slots = m_state.slots.extend(m_state.arena.extent(), footprint),
        .heldDeaths = m_heldDeaths.extend(m_state.slotOfStation.size(), footprint, neverDies & 0xff),
        .freshDeaths = m_freshDeaths.prepare(maxPassUpdates, footprint),
        .merged = merged,
        .mergedCount = mergedCount,
        .lives = m_lives.prepare(std::size_t{tiles} * tileSize, footprint),
        .aliveInTile = m_aliveInTile.prepare(std::size_t{tiles} * maxPassUpdates, footprint),
        .aliveInGroup = m_aliveInGroup.prepare(std::size_t{piecesFor(tiles, groupTiles)} * maxPassUpdates, footprint),
        .answers = stage.answers.get(),
        .survivors = m_state.keys.extend(pass.heldAfter.back(), footprint)};

    launchExpand(arrays, extent.longestUpdate, stream);
    const EntryKey* const sorted = m_sortMerge.sortByValue(
        arrays.fresh, m_freshSpare.prepare(extent.freshCount, footprint), extent.freshCount, footprint, stream);
    m_sortMerge.merge(m_state.keys.data(), pass.heldBefore, sorted, extent.freshCount, merged, footprint, stream);
    launchAnswer(arrays, m_quantiles, stream);
    if (timed) {
        check(cudaEventRecord(m_timedAnswer.get(), stream));
    }
    check(cudaEventRecord(stage.answered.get(), stream));
    launchKeepSurvivors(arrays, stream);
    stage.destination = pass.values;
}

/// Afterwards the stage is free: only keepSurvivors may still be running, and it reads nothing of the stage's.
void CudaBatchPass::collect(Stage& stage)
{
    if (!stage.destination.empty()) {
        check(cudaEventSynchronize(stage.answered.get()));
        std::copy_n(stage.answers.get(), stage.destination.size(), stage.destination.begin());
        stage.destination = {};
    }
}

} // namespace tidemark
