// Plain host implementations of the functions that launch the index's kernels.

#include "tests/support/emulated/emulated_gpu.h"

#include "engine/index/cuda/kernels/channel_kernels.h"
#include "engine/index/cuda/kernels/lone_kernel.h"
#include "engine/index/cuda/kernels/long_kernel.h"
#include "engine/index/cuda/kernels/probe_kernel.h"
#include "engine/index/cuda/kernels/resident_kernel.h"
#include "engine/index/cuda/kernels/short_merge.h"
#include "engine/index/cuda/kernels/sort_merge.h"
#include "engine/index/pass_limits.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <limits>
#include <thread>

namespace tidemark {
namespace {

void run(const std::function<void()>& kernel, std::source_location where = std::source_location::current())
{
    emulated::launch(kernel);
    check(cudaGetLastError(), where);
}

template <class Number>
Number medianOfRun(const Number* readings, const PassUpdate& update)
{
    if (update.count == 0) {
        return std::numeric_limits<Number>::quiet_NaN();
    }
    std::vector<Number> own(readings + update.offset, readings + update.offset + update.count);
    std::ranges::nth_element(own, own.begin() + update.count / 2);
    return valueOf(makeKey(own[update.count / 2], 0));
}

template <class Key>
void expand(const PassArrays<Key>& pass)
{
    for (std::uint32_t number = 0; number < pass.updateCount; ++number) {
        const PassUpdate& update = pass.updates[number];
        for (std::uint32_t i = 0; i < update.count; ++i) {
            const NumberOf<Key> reading = pass.readings[update.offset + i];
            pass.fresh.set(update.freshOffset + i, makeKey(reading, update.station, number + 1));
            if (update.slot != noSlot) {
                pass.slots[update.slot + i] = reading;
            }
        }
        if (pass.medians != nullptr) {
            pass.medians[number] = medianOfRun(pass.readings, update);
        }
        pass.freshDeaths[number] = update.death;
        if (update.firstOfStation) {
            pass.heldDeaths[update.station] = static_cast<std::uint16_t>(number);
        }
    }
}

template <class Key>
std::vector<Key> copyOf(FreshKeys<Key> fresh)
{
    std::vector<Key> keys(fresh.count);
    for (std::uint32_t i = 0; i < fresh.count; ++i) {
        keys[i] = fresh(i);
    }
    return keys;
}

bool aliveAt(std::uint32_t life, std::uint32_t update)
{
    return (life >> 16) <= update && update < (life & 0xffff);
}

/// Records each key's life, and how many keys of each tile are alive at each update.
template <class Key>
void countAlive(const PassArrays<Key>& pass)
{
    std::fill_n(pass.lives, pass.mergedCount, neverDies);
    for (const EarlyDeath<Key>& death : std::span(pass.earlyDeaths, pass.earlyDeathCount)) {
        const Key* const first = std::lower_bound(pass.merged, pass.merged + pass.mergedCount, death.first);
        pass.lives[first - pass.merged + death.skipped] = death.update;
    }
    for (std::uint32_t start = 0; start < pass.mergedCount; start += tileSize) {
        std::vector<int> changes(pass.updateCount + 1);
        for (std::uint32_t at = start; at < std::min(start + tileSize, pass.mergedCount); ++at) {
            const std::uint32_t tag = tagOf(pass.merged[at]);
            const std::uint32_t birth = tag == 0 ? 0 : tag - 1;
            const std::uint32_t death = std::min<std::uint32_t>(
                pass.lives[at], tag == 0 ? pass.heldDeaths[stationOf(pass.merged[at])] : pass.freshDeaths[birth]);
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

template <class Key>
Key select(const PassArrays<Key>& pass, std::uint32_t update, std::uint32_t rank)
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

template <class Key>
void answer(const PassArrays<Key>& pass, const Quantiles& quantiles)
{
    countAlive(pass);
    for (std::uint32_t number = 0; number < pass.updateCount; ++number) {
        const PassUpdate& update = pass.updates[number];
        pass.heldDeaths[update.station] = neverDies;
        for (std::size_t q = 0; update.heldAfter > 0 && q < quantiles.size(); ++q) {
            pass.answers[std::size_t{number} * quantiles.size() + q] =
                valueOf(select(pass, number, quantiles.rank(q, update.heldAfter)));
        }
    }
}

template <class Key>
void keepSurvivors(const PassArrays<Key>& pass)
{
    Key* out = pass.survivors;
    for (std::uint32_t at = 0; at < pass.mergedCount; ++at) {
        if (aliveAt(pass.lives[at], pass.updateCount - 1)) {
            *out++ = withoutTag(pass.merged[at]);
        }
    }
}

/// The parts that have any of these pieces.
template <class Key>
std::vector<ChannelPart<Key>> partsWith(const ChannelPass<Key>& pass, Pieces pieces)
{
    std::vector<ChannelPart<Key>> parts;
    for (const Piece& piece : std::span(pieces.list, pieces.count)) {
        if (piece.number == 0) {
            parts.push_back(pass.parts[piece.part]);
        }
    }
    return parts;
}

void storeOnHost(std::uint64_t& word, std::uint64_t value)
{
    std::atomic_ref(word).store(value, std::memory_order_release);
}

template <class Key>
void applyLone(const LoneArrays<Key>& arrays, const LoneUpdate& update, std::span<const NumberOf<Key>> readings)
{
    const bool whole = arrays.slicesIn == nullptr;
    std::vector<std::pair<std::uint64_t*, std::uint64_t>> report;
    for (std::size_t slice = 0; slice < arrays.stretches(); ++slice) {
        const Stretch<Key> stretch = whole ? Stretch<Key>{.size = update.heldBefore()} : arrays.slicesIn[slice];
        const bool tied = stationOf(stretch.low) == update.station;
        std::uint32_t before = stretch.before - (tied ? stretch.tiedBefore : 0);
        for (const NumberOf<Key> old : std::span(arrays.slots + update.oldSlot, update.oldCount)) {
            before -= makeKey(old, update.station) < stretch.low ? 1 : 0;
        }
        std::vector<Key> fresh;
        for (const NumberOf<Key> reading : readings) {
            const Key key = makeKey(reading, update.station);
            before += key < stretch.low ? 1 : 0;
            if (key >= stretch.low && key < stretch.high) {
                fresh.push_back(key);
            }
        }
        std::ranges::sort(fresh);
        Key* const out = arrays.keysOut + slice * sliceCapacity;
        Key* const kept =
            std::copy_if(arrays.keysIn + slice * sliceCapacity, arrays.keysIn + slice * sliceCapacity + stretch.size,
                         out, [&](Key key) { return stationOf(key) != update.station; });
        Key* const end = std::ranges::copy(fresh, kept).out;
        std::inplace_merge(out, kept, end);
        const auto size = static_cast<std::uint32_t>(end - out);
        if (!whole && size > arrays.sliceTiles * tileSize) {
            std::abort(); // The real kernel has no block for the keys past the slice's tiles.
        }

        for (std::size_t q = 0; q < arrays.quantiles.size(); ++q) {
            const std::uint32_t position = arrays.quantiles.rank(q, update.heldAfter) - before;
            if ((whole || q == slice) && position < size) {
                report.emplace_back(&arrays.report->answers[q], LoneReport<Key>::answerOf(out[position], position));
                if (LoneReport<Key>::positionsApart && !whole) {
                    report.emplace_back(&arrays.report->positions[q], position);
                }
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

template <class Key>
void stayResident(LoneArrays<Key> arrays, Mailbox& mailbox)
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
        std::vector<NumberOf<Key>> readings(update.count);
        for (std::size_t i = 0; i < readings.size(); ++i) {
            std::array<std::uint32_t, Message::readingWords<Key>> parts{};
            for (std::size_t part = 0; part < parts.size(); ++part) {
                parts[part] = static_cast<std::uint32_t>(load(Message::firstReading + i * parts.size() + part));
            }
            readings[i] = std::bit_cast<NumberOf<Key>>(parts);
        }
        applyLone(arrays, update, readings);
        std::swap(arrays.keysIn, arrays.keysOut);
        std::swap(arrays.slicesIn, arrays.slicesOut);
    }
}

} // namespace

template <class Key>
void launchExpand(const PassArrays<Key>& pass, std::uint32_t /*longestUpdate*/, cudaStream_t /*stream*/)
{
    run([&] { expand(pass); });
}

template <class Key>
void launchExpandSorted(const PassArrays<Key>& pass, const PassUpdate* planned, cudaStream_t /*stream*/)
{
    run([&] {
        std::copy_n(planned, pass.updateCount, pass.updates);
        expand(pass);
    });
}

template <class Key>
void launchShortMerge(const PassArrays<Key>& pass, const Key* index, std::uint32_t held, Key* sorted,
                      cudaStream_t /*stream*/)
{
    run([&] {
        Key* const end = std::ranges::copy(copyOf(pass.fresh), sorted).out;
        std::sort(sorted, end);
        std::merge(index, index + held, sorted, end, pass.merged);
    });
}

template <class Key>
void SortMerge<Key>::sortByValue(FreshKeys<Key> keys, FreshKeys<Key> out, DeviceResources& resources,
                                 cudaStream_t /*stream*/)
{
    m_sortScratch.prepare(keys.count * sizeof(Key), resources);
    run([&] {
        std::vector<Key> sorted = copyOf(keys);
        std::ranges::stable_sort(sorted, {}, valueKeyOf<Key>);
        for (std::uint32_t i = 0; i < out.count; ++i) {
            out.set(i, sorted[i]);
        }
    });
}

template <class Key>
void SortMerge<Key>::merge(const Key* index, std::uint32_t held, FreshKeys<Key> fresh, Key* out,
                           DeviceResources& resources, cudaStream_t /*stream*/)
{
    m_mergeScratch.prepare(1, resources);
    run([&] { std::ranges::merge(std::span(index, held), copyOf(fresh), out); });
}

template <class Key>
void launchAnswer(const PassArrays<Key>& pass, const Quantiles& quantiles, cudaStream_t /*stream*/)
{
    run([&] { answer(pass, quantiles); });
}

template <class Key>
void launchKeepSurvivors(const PassArrays<Key>& pass, cudaStream_t /*stream*/)
{
    run([&] { keepSurvivors(pass); });
}

template <class Key>
void launchChannelMerge(const ChannelPass<Key>& pass, cudaStream_t /*stream*/)
{
    run([&] {
        for (const ChannelPart<Key>& part : partsWith(pass, pass.updates)) {
            expand(part.pass);
            std::vector<Key> fresh = copyOf(part.pass.fresh);
            std::ranges::sort(fresh);
            std::ranges::copy(fresh, part.sorted);
        }
        for (const ChannelPart<Key>& part : partsWith(pass, pass.tiles)) {
            std::merge(part.held, part.held + part.heldCount(), part.sorted, part.sorted + part.pass.fresh.count,
                       part.pass.merged);
        }
    });
}

template <class Key>
void launchChannelAnswer(const ChannelPass<Key>& pass, const Quantiles& quantiles, cudaStream_t /*stream*/)
{
    run([&] {
        for (const ChannelPart<Key>& part : partsWith(pass, pass.groups)) {
            answer(part.pass, quantiles);
        }
    });
}

template <class Key>
void launchChannelSurvivors(const ChannelPass<Key>& pass, cudaStream_t /*stream*/)
{
    run([&] {
        for (const ChannelPart<Key>& part : partsWith(pass, pass.tiles)) {
            keepSurvivors(part.pass);
        }
    });
}

void launchEmptyKernel(cudaStream_t /*stream*/)
{
    run([] {});
}

template <class Key>
void launchLoneUpdate(const LoneArrays<Key>& arrays, const LoneUpdate& update, std::span<const NumberOf<Key>> readings,
                      cudaStream_t /*stream*/)
{
    run([&] { applyLone(arrays, update, readings); });
}

template <class Key>
void launchLongUpdate(const LoneArrays<Key>& arrays, const LoneUpdate& update, const NumberOf<Key>* readings,
                      ValueKeyOf<Key>* /*scratch*/, cudaStream_t /*stream*/)
{
    run([&] { applyLone(arrays, update, {readings, update.count}); });
}

template <class Key>
void launchCutSlices(const Key* index, std::uint32_t held, const SliceCuts& cuts, const LoneArrays<Key>& slices,
                     cudaStream_t /*stream*/)
{
    run([&] {
        for (std::size_t slice = 0; slice < slices.stretches(); ++slice) {
            const std::uint32_t begin = cuts.begins[slice];
            const std::uint32_t end = cuts.ends[slice];
            std::copy(index + begin, index + end, slices.keysIn + slice * sliceCapacity);
            const Key low = begin > 0 ? index[begin] : 0;
            const auto tied = static_cast<std::uint32_t>(index + begin - std::lower_bound(index, index + begin, low));
            slices.slicesIn[slice] = {low, end < held ? index[end] : endKeyOf<Key>, end - begin, begin, tied};
        }
    });
}

template <class Key>
bool residentKernelFits(const LoneArrays<Key>& /*arrays*/, std::uint32_t /*tiles*/)
{
    return true;
}

template <class Key>
void launchResidentKernel(const LoneArrays<Key>& arrays, std::uint32_t /*held*/, std::uint32_t /*tiles*/,
                          Mailbox* mailbox, Relay* /*relay*/, cudaStream_t stream)
{
    emulated::launchInBackground(stream, [arrays, mailbox] { stayResident(arrays, *mailbox); });
    check(cudaGetLastError());
}

template <class Key>
void launchProbes(Probe kind, const Key* keys, std::uint32_t held, Key* probes, std::uint32_t count,
                  cudaStream_t /*stream*/)
{
    run([&] {
        for (Key& probe : std::span(probes, count)) {
            probe = kind == Probe::KeyAt ? keys[static_cast<std::size_t>(probe)]
                                         : static_cast<Key>(std::lower_bound(keys, keys + held, probe) - keys);
        }
    });
}

template <class Key>
void launchSplitKeys(const Key* keys, std::uint32_t held, NumberOf<Key>* values, StationId* stations,
                     cudaStream_t /*stream*/)
{
    run([&] {
        std::transform(keys, keys + held, values, valueOf<Key>);
        std::transform(keys, keys + held, stations, stationOf<Key>);
    });
}

template void launchExpand(const PassArrays<EntryKey>&, std::uint32_t, cudaStream_t);
template void launchExpand(const PassArrays<WideKey>&, std::uint32_t, cudaStream_t);
template void launchAnswer(const PassArrays<EntryKey>&, const Quantiles&, cudaStream_t);
template void launchAnswer(const PassArrays<WideKey>&, const Quantiles&, cudaStream_t);
template void launchKeepSurvivors(const PassArrays<EntryKey>&, cudaStream_t);
template void launchKeepSurvivors(const PassArrays<WideKey>&, cudaStream_t);
template void launchExpandSorted(const PassArrays<EntryKey>&, const PassUpdate*, cudaStream_t);
template void launchExpandSorted(const PassArrays<WideKey>&, const PassUpdate*, cudaStream_t);
template void launchShortMerge(const PassArrays<EntryKey>&, const EntryKey*, std::uint32_t, EntryKey*, cudaStream_t);
template void launchShortMerge(const PassArrays<WideKey>&, const WideKey*, std::uint32_t, WideKey*, cudaStream_t);
template void launchChannelMerge(const ChannelPass<EntryKey>&, cudaStream_t);
template void launchChannelAnswer(const ChannelPass<EntryKey>&, const Quantiles&, cudaStream_t);
template void launchChannelSurvivors(const ChannelPass<EntryKey>&, cudaStream_t);
template void launchChannelMerge(const ChannelPass<WideKey>&, cudaStream_t);
template void launchChannelAnswer(const ChannelPass<WideKey>&, const Quantiles&, cudaStream_t);
template void launchChannelSurvivors(const ChannelPass<WideKey>&, cudaStream_t);
template class SortMerge<EntryKey>;
template class SortMerge<WideKey>;
template void launchProbes(Probe, const EntryKey*, std::uint32_t, EntryKey*, std::uint32_t, cudaStream_t);
template void launchProbes(Probe, const WideKey*, std::uint32_t, WideKey*, std::uint32_t, cudaStream_t);
template void launchSplitKeys(const EntryKey*, std::uint32_t, float*, StationId*, cudaStream_t);
template void launchSplitKeys(const WideKey*, std::uint32_t, double*, StationId*, cudaStream_t);
template void launchLoneUpdate(const LoneArrays<EntryKey>&, const LoneUpdate&, std::span<const float>, cudaStream_t);
template void launchLoneUpdate(const LoneArrays<WideKey>&, const LoneUpdate&, std::span<const double>, cudaStream_t);
template void launchLongUpdate(const LoneArrays<EntryKey>&, const LoneUpdate&, const float*, std::uint32_t*,
                               cudaStream_t);
template void launchLongUpdate(const LoneArrays<WideKey>&, const LoneUpdate&, const double*, std::uint64_t*,
                               cudaStream_t);
template void launchCutSlices(const EntryKey*, std::uint32_t, const SliceCuts&, const LoneArrays<EntryKey>&,
                              cudaStream_t);
template void launchCutSlices(const WideKey*, std::uint32_t, const SliceCuts&, const LoneArrays<WideKey>&,
                              cudaStream_t);
template bool residentKernelFits(const LoneArrays<EntryKey>&, std::uint32_t);
template bool residentKernelFits(const LoneArrays<WideKey>&, std::uint32_t);
template void launchResidentKernel(const LoneArrays<EntryKey>&, std::uint32_t, std::uint32_t, Mailbox*, Relay*,
                                   cudaStream_t);
template void launchResidentKernel(const LoneArrays<WideKey>&, std::uint32_t, std::uint32_t, Mailbox*, Relay*,
                                   cudaStream_t);

} // namespace tidemark
