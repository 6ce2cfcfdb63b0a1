// Plain host implementations of the functions that launch the index's kernels.

#include "tests/support/emulated/emulated_gpu.h"

#include "engine/index/cuda/kernels/lone_kernel.h"
#include "engine/index/cuda/kernels/probe_kernel.h"
#include "engine/index/cuda/kernels/resident_kernel.h"
#include "engine/index/cuda/kernels/short_merge.h"
#include "engine/index/cuda/kernels/sort_merge.h"
#include "engine/index/pass_limits.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

namespace tidemark {
namespace {

void run(const std::function<void()>& kernel, std::source_location where = std::source_location::current())
{
    emulated::launch(kernel);
    check(cudaGetLastError(), where);
}

void expand(const PassArrays& pass)
{
    for (std::uint32_t number = 0; number < pass.updateCount; ++number) {
        const PassUpdate& update = pass.updates[number];
        for (std::uint32_t i = 0; i < update.count; ++i) {
            const float reading = pass.readings[update.offset + i];
            pass.fresh[update.freshOffset + i] = makeKey(reading, update.station, number + 1);
            if (update.slot != noSlot) {
                pass.slots[update.slot + i] = reading;
            }
        }
        pass.freshDeaths[number] = update.death;
        if (update.firstOfStation) {
            pass.heldDeaths[update.station] = static_cast<std::uint16_t>(number);
        }
    }
}

bool aliveAt(std::uint32_t life, std::uint32_t update)
{
    return (life >> 16) <= update && update < (life & 0xffff);
}

/// Records each key's life, and how many keys of each tile are alive at each update.
void countAlive(const PassArrays& pass)
{
    for (std::uint32_t start = 0; start < pass.mergedCount; start += tileSize) {
        std::vector<int> changes(pass.updateCount + 1);
        for (std::uint32_t at = start; at < std::min(start + tileSize, pass.mergedCount); ++at) {
            const std::uint32_t tag = tagOf(pass.merged[at]);
            const std::uint32_t birth = tag == 0 ? 0 : tag - 1;
            const std::uint32_t death =
                tag == 0 ? pass.heldDeaths[stationOf(pass.merged[at])] : pass.freshDeaths[birth];
            pass.lives[at] = birth << 16 | death;
            ++changes[birth];
            --changes[std::min(death, pass.updateCount)];
        }
        int alive = 0;
        for (std::size_t update = 0; update < pass.updateCount; ++update) {
            alive += changes[update];
            pass.aliveInTile[std::size_t{start / tileSize} * pass.updateCount + update] =
                static_cast<std::uint16_t>(alive);
        }
    }
}

EntryKey select(const PassArrays& pass, std::uint32_t update, std::uint32_t rank)
{
    std::size_t tile = 0;
    for (; rank >= pass.aliveInTile[tile * pass.updateCount + update]; ++tile) {
        rank -= pass.aliveInTile[tile * pass.updateCount + update];
    }
    std::size_t at = tile * tileSize;
    while (!aliveAt(pass.lives[at], update) || rank-- > 0) {
        ++at;
    }
    return pass.merged[at];
}

void storeOnHost(std::uint64_t& word, std::uint64_t value)
{
    std::atomic_ref(word).store(value, std::memory_order_release);
}

void applyLone(const LoneArrays& arrays, const LoneUpdate& update, std::span<const float> readings)
{
    const bool whole = arrays.slicesIn == nullptr;
    std::vector<std::pair<std::uint64_t*, std::uint64_t>> report;
    for (std::size_t slice = 0; slice < arrays.stretches(); ++slice) {
        const Stretch stretch = whole ? Stretch{.size = update.heldBefore()} : arrays.slicesIn[slice];
        const bool tied = stationOf(stretch.low) == update.station;
        std::uint32_t before = stretch.before - (tied ? stretch.tiedBefore : 0);
        for (const float old : std::span(arrays.slots + update.oldSlot, update.oldCount)) {
            before -= makeKey(old, update.station) < stretch.low ? 1 : 0;
        }
        std::vector<EntryKey> fresh;
        for (const float reading : readings) {
            const EntryKey key = makeKey(reading, update.station);
            before += key < stretch.low ? 1 : 0;
            if (key >= stretch.low && key < stretch.high) {
                fresh.push_back(key);
            }
        }
        std::ranges::sort(fresh);
        EntryKey* const out = arrays.keysOut + slice * sliceCapacity;
        EntryKey* const kept =
            std::copy_if(arrays.keysIn + slice * sliceCapacity, arrays.keysIn + slice * sliceCapacity + stretch.size,
                         out, [&](EntryKey key) { return stationOf(key) != update.station; });
        EntryKey* const end = std::ranges::copy(fresh, kept).out;
        std::inplace_merge(out, kept, end);
        const auto size = static_cast<std::uint32_t>(end - out);

        for (std::size_t q = 0; q < arrays.quantiles.size(); ++q) {
            const std::uint32_t position = arrays.quantiles.rank(q, update.heldAfter) - before;
            if ((whole || q == slice) && position < size) {
                report.emplace_back(&arrays.report->answers[q], out[position] >> valueShift << valueShift | position);
            }
        }
        if (!whole) {
            report.emplace_back(&arrays.report->sliceSizes[slice], size);
            arrays.slicesOut[slice] = {stretch.low, stretch.high, size, before, tied ? 0 : stretch.tiedBefore};
        }
    }
    std::ranges::copy(readings, arrays.slots + update.newSlot);
    for (const auto& [word, value] : report) {
        storeOnHost(*word, value);
    }
}

void stayResident(LoneArrays arrays, Mailbox& mailbox)
{
    const auto load = [&mailbox](std::size_t word) {
        return std::atomic_ref(mailbox.message.words[word]).load(std::memory_order_acquire);
    };
    const auto deadline = std::chrono::steady_clock::now() + residentLifetime;
    for (std::uint32_t number = 1;; ++number) {
        std::uint64_t first = load(0);
        for (; Message::numberOf(first) < number && std::chrono::steady_clock::now() < deadline; first = load(0)) {
            std::this_thread::yield();
        }
        if (Message::numberOf(first) != number || static_cast<std::uint32_t>(first) == Message::exitRequest) {
            storeOnHost(mailbox.exitedBefore, number);
            return;
        }
        std::array<std::uint32_t, Message::headerWords> header = {static_cast<std::uint32_t>(first)};
        for (std::size_t i = 1; i < header.size(); ++i) {
            header[i] = static_cast<std::uint32_t>(load(i));
        }
        const auto update = std::bit_cast<LoneUpdate>(header);
        std::vector<float> readings(update.count);
        for (std::size_t i = 0; i < readings.size(); ++i) {
            readings[i] = std::bit_cast<float>(static_cast<std::uint32_t>(load(Message::firstReading + i)));
        }
        applyLone(arrays, update, readings);
        std::swap(arrays.keysIn, arrays.keysOut);
        std::swap(arrays.slicesIn, arrays.slicesOut);
    }
}

} // namespace

void launchExpand(const PassArrays& pass, std::uint32_t /*longestUpdate*/, cudaStream_t /*stream*/)
{
    run([&] { expand(pass); });
}

void launchExpandSorted(const PassArrays& pass, const PassUpdate* planned, cudaStream_t /*stream*/)
{
    run([&] {
        std::copy_n(planned, pass.updateCount, pass.updates);
        expand(pass);
    });
}

void launchShortMerge(const PassArrays& pass, const EntryKey* index, std::uint32_t held, EntryKey* sorted,
                      cudaStream_t /*stream*/)
{
    run([&] {
        EntryKey* const end = std::copy_n(pass.fresh, pass.mergedCount - held, sorted);
        std::sort(sorted, end);
        std::merge(index, index + held, sorted, end, pass.merged);
    });
}

void SortMerge::sortByValue(const EntryKey* keys, EntryKey* out, std::uint32_t count, DeviceResources& resources,
                            cudaStream_t /*stream*/)
{
    m_sortScratch.prepare(count * sizeof(EntryKey), resources);
    run([&] {
        std::stable_sort(out, std::copy_n(keys, count, out),
                         [](EntryKey a, EntryKey b) { return a >> valueShift < b >> valueShift; });
    });
}

void SortMerge::merge(const EntryKey* first, std::uint32_t firstCount, const EntryKey* second,
                      std::uint32_t secondCount, EntryKey* out, DeviceResources& resources, cudaStream_t /*stream*/)
{
    m_mergeScratch.prepare(1, resources);
    run([&] { std::merge(first, first + firstCount, second, second + secondCount, out); });
}

void launchAnswer(const PassArrays& pass, const Quantiles& quantiles, cudaStream_t /*stream*/)
{
    run([&] {
        countAlive(pass);
        for (std::uint32_t number = 0; number < pass.updateCount; ++number) {
            const PassUpdate& update = pass.updates[number];
            pass.heldDeaths[update.station] = neverDies;
            for (std::size_t q = 0; update.heldAfter > 0 && q < quantiles.size(); ++q) {
                pass.answers[std::size_t{number} * quantiles.size() + q] =
                    valueOf(select(pass, number, quantiles.rank(q, update.heldAfter)));
            }
        }
    });
}

void launchKeepSurvivors(const PassArrays& pass, cudaStream_t /*stream*/)
{
    run([&] {
        EntryKey* out = pass.survivors;
        for (std::uint32_t at = 0; at < pass.mergedCount; ++at) {
            if (aliveAt(pass.lives[at], pass.updateCount - 1)) {
                *out++ = withoutTag(pass.merged[at]);
            }
        }
    });
}

void launchLoneUpdate(const LoneArrays& arrays, const LoneUpdate& update, std::span<const float> readings,
                      cudaStream_t /*stream*/)
{
    run([&] { applyLone(arrays, update, readings); });
}

void launchCutSlices(const EntryKey* index, std::uint32_t held, const SliceCuts& cuts, const LoneArrays& slices,
                     cudaStream_t /*stream*/)
{
    run([&] {
        for (std::size_t slice = 0; slice < slices.stretches(); ++slice) {
            const std::uint32_t begin = cuts.begins[slice];
            const std::uint32_t end = cuts.ends[slice];
            std::copy(index + begin, index + end, slices.keysIn + slice * sliceCapacity);
            const EntryKey low = begin > 0 ? index[begin] : 0;
            const auto tied = static_cast<std::uint32_t>(index + begin - std::lower_bound(index, index + begin, low));
            slices.slicesIn[slice] = {low, end < held ? index[end] : endKey, end - begin, begin, tied};
        }
    });
}

bool residentKernelFits(const LoneArrays& /*arrays*/, std::uint32_t /*tiles*/)
{
    return true;
}

void launchResidentKernel(const LoneArrays& arrays, std::uint32_t /*held*/, std::uint32_t /*tiles*/, Mailbox* mailbox,
                          Relay* /*relay*/, cudaStream_t stream)
{
    emulated::launchInBackground(stream, [arrays, mailbox] { stayResident(arrays, *mailbox); });
    check(cudaGetLastError());
}

void launchProbes(Probe kind, const EntryKey* keys, std::uint32_t held, std::uint64_t* probes, std::uint32_t count,
                  cudaStream_t /*stream*/)
{
    run([&] {
        for (std::uint64_t& probe : std::span(probes, count)) {
            probe = kind == Probe::KeyAt ? keys[probe] : std::lower_bound(keys, keys + held, probe) - keys;
        }
    });
}

void launchSplitKeys(const EntryKey* keys, std::uint32_t held, float* values, StationId* stations,
                     cudaStream_t /*stream*/)
{
    run([&] {
        std::transform(keys, keys + held, values, valueOf<EntryKey>);
        std::transform(keys, keys + held, stations, stationOf<EntryKey>);
    });
}

} // namespace tidemark
