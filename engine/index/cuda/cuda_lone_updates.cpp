#include "engine/index/cuda/cuda_lone_updates.h"

#include "engine/core/clock.h"
#include "engine/index/cuda/kernels/long_kernel.h"
#include "engine/index/cuda/nvtx_range.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <utility>

namespace tidemark {
namespace {

/// A pass over a small index costs about as much as this many launches.
constexpr std::size_t mostInFlight = 8;
/// A pass costs one launch more for every this many readings held.
constexpr std::uint32_t readingsPerLaunch = 250'000;
/// Up to this size, rewriting the whole index is as quick as rewriting the slices, and never needs a fold.
template <class Key>
constexpr std::uint32_t largestRewritten = 750'000 * sizeof(EntryKey) / sizeof(Key);
/// How far the index may grow before the resident kernel has to be restarted.
constexpr std::uint32_t residentGrowth = 8 * tileSize;

/// The time that an update takes, counted in launches of short ones.
constexpr std::size_t launchesFor(std::uint32_t count, std::uint32_t replaced)
{
    constexpr std::uint32_t readingsWorthALaunch = 16'384;
    return (count > maxShortReadings ? 3 : 1) + (count + replaced) / readingsWorthALaunch;
}

static_assert(launchesFor(maxLongReadings, maxLongReadings) <= mostInFlight);

} // namespace

template <class Key>
CudaLoneUpdates<Key>::CudaLoneUpdates(DeviceState<Key>& state, CudaBatchPass<Key>& pass, const Quantiles& quantiles,
                                      const BackendTuning& tuning)
    : m_state(state), m_quantiles(quantiles), m_reports(allocatePinned<LoneReport<Key>>(mostInFlight)),
      m_slices(state, pass, quantiles)
{
    if (tuning.resident) {
        m_resident.emplace(state.resources.timeout());
    }
}

template <class Key>
CudaLoneUpdates<Key>::~CudaLoneUpdates()
{
    m_resident.reset();
    m_state.resources.awaitStreamsQuietly();
}

template <class Key>
bool CudaLoneUpdates<Key>::suits(const IndexWork& work) const
{
    const std::size_t mostLaunches = mostInFlight + work.heldBefore / readingsPerLaunch;
    std::size_t launches = 0;
    for (std::size_t i = 0; i < work.size(); ++i) {
        launches += launchesFor(work.batch.updates[i].count, work.replaced[i]);
        const bool knowsOldReadings =
            !hasStaleSlot(work.batch.updates[i].station) || (!work.slides.empty() && work.slides[i] != nullptr);
        if (launches > mostLaunches || reachOf(work, i) > maxLongReadings || !knowsOldReadings) {
            return false;
        }
    }
    return true;
}

template <class Key>
TransferShares CudaLoneUpdates<Key>::run(const IndexWork& work)
{
    const NvtxRange range("lone updates");
    const WallClock::time_point start = WallClock::now();
    std::chrono::duration<double> launching{};
    if (work.readers.lone != nullptr) { // The reader's kernel could not run behind one that stays.
        stopResident();
    }
    for (std::size_t done = 0; done < work.size();) {
        const IndexWork group = work.subrange(done, choosePath(work.subrange(done, work.size() - done)));
        for (std::size_t i = 0; i < group.size(); ++i) {
            const LoneUpdate update = takeSlot(group, i);
            const std::span<const NumberOf<Key>> readings =
                group.batch.readingsOf(group.batch.updates[i]).as<NumberOf<Key>>();
            expect(m_reports[i]);
            if (m_resident && work.readers.lone == nullptr && applyResident(update, readings)) {
                ++m_residentUpdates;
            } else {
                const WallClock::time_point before = WallClock::now();
                launch(update, readings, i);
                launching += WallClock::now() - before;
            }
            advance(update);
            if (work.readers.lone != nullptr) {
                work.readers.lone->read(viewAfter(update));
            }
        }
        for (std::size_t i = 0; i < group.size(); ++i) {
            if (group.heldAfter[i] > 0) {
                await(m_reports[i]);
                for (std::size_t q = 0; q < m_quantiles.size(); ++q) {
                    group.values<NumberOf<Key>>()[i * m_quantiles.size() + q] = m_reports[i].value(q);
                }
            }
        }
        if (m_resident) {
            m_resident->answered();
        }
        if (m_slices.isCut()) {
            m_slices.observe(m_reports[group.size() - 1], group.heldAfter.back());
        }
        if (m_slices.foldIsDue()) {
            catchUp();
        }
        done += group.size();
    }
    // The launch is the upload. The kernel stores its answers in host memory, so there is no separate download.
    return {launching / std::max(WallClock::now() - start, WallClock::duration(1)), 0};
}

template <class Key>
void CudaLoneUpdates<Key>::primeCaches()
{
    if (!m_resident || !m_resident->running()) {
        launchEmptyKernel(stream());
    }
}

/// Chooses between the whole index and rank slices. Returns how many of the updates may be in flight at once.
template <class Key>
std::size_t CudaLoneUpdates<Key>::choosePath(const IndexWork& work)
{
    const bool isShort = reachOf(work, 0) <= maxShortReadings;
    const bool outgrown = m_slices.isCut() && m_slices.safeUpdates(work.subrange(0, 1)) == 0;
    if (outgrown || (isShort && m_slices.isCut() && m_slices.areOversized())) {
        handOver();
    }
    if (!m_slices.isCut() && work.heldBefore > largestRewritten<Key>) {
        stopResident();
        m_slices.cut(work, outgrown && !isShort);
    }
    const std::size_t most = std::min(work.size(), m_resident ? 1 : mostInFlight);
    return m_slices.isCut() ? m_slices.safeUpdates(work.subrange(0, most)) : most;
}

template <class Key>
bool CudaLoneUpdates<Key>::hasStaleSlot(StationId station) const
{
    return station < m_state.slotOfStation.size() && m_state.slotOfStation[station].isStale;
}

template <class Key>
void CudaLoneUpdates<Key>::refreshSlot(StationId station, Readings readings)
{
    std::vector<NumberOf<Key>> own(readings.size());
    readings.copyTo(std::span(own));
    stopResident();
    awaitWork(stream(), m_state.resources.timeout()); // The copy would wait without a timeout.
    check(cudaMemcpyAsync(m_state.slots.data() + m_state.slotOfStation[station].offset, own.data(),
                          std::span(own).size_bytes(), cudaMemcpyHostToDevice, stream()));
}

template <class Key>
LoneUpdate CudaLoneUpdates<Key>::takeSlot(const IndexWork& work, std::size_t which)
{
    const UpdateHeader& header = work.batch.updates[which];
    if (hasStaleSlot(header.station)) {
        refreshSlot(header.station, work.slides[which]->previous());
    }
    const Slot slot{m_state.arena.take(header.count), header.count};
    const Slot old = std::exchange(m_state.slotOfStation[header.station], slot);
    m_state.arena.release(old.offset, old.count);
    return {.count = header.count,
            .station = header.station,
            .heldAfter = work.heldAfter[which],
            .oldCount = old.count,
            .oldSlot = old.offset,
            .newSlot = slot.offset};
}

template <class Key>
LoneArrays<Key> CudaLoneUpdates<Key>::arraysFor(std::uint32_t mostHeld, LoneReport<Key>& report)
{
    DeviceResources& resources = m_state.resources;
    LoneArrays<Key> arrays = m_slices.isCut() ? m_slices.arrays()
                                              : LoneArrays<Key>{.keysIn = m_state.keys.extend(mostHeld, resources),
                                                                .keysOut = m_state.spare.prepare(mostHeld, resources),
                                                                .quantiles = m_quantiles};
    arrays.slots = m_state.slots.extend(m_state.arena.extent(), resources);
    arrays.report = &report;
    return arrays;
}

/// Returns false if the update needs an ordinary launch instead.
template <class Key>
bool CudaLoneUpdates<Key>::applyResident(const LoneUpdate& update, std::span<const NumberOf<Key>> readings)
{
    if (update.count > maxShortReadings) {
        m_resident->stop();
        return false;
    }
    const bool hasRoom =
        m_state.slots.holds(m_state.arena.extent()) && (m_slices.isCut() || update.heldAfter <= m_residentRoom);
    const bool hasAnswers = update.heldAfter > 0; // Only an answer shows the host that the update was applied.
    if (m_resident->running() && hasRoom && hasAnswers) {
        m_resident->post(update, readings);
        if (await(m_reports[0])) {
            return true;
        }
    }
    m_resident->stop();
    m_residentRoom = std::max(update.heldBefore(), update.heldAfter) + residentGrowth;
    const LoneArrays<Key> arrays = arraysFor(m_residentRoom, m_reports[0]);
    return hasAnswers &&
           m_resident->start(arrays, arrays.tiles(m_residentRoom), update, readings, m_state.resources, stream());
}

template <class Key>
void CudaLoneUpdates<Key>::launch(const LoneUpdate& update, std::span<const NumberOf<Key>> readings,
                                  std::size_t inFlight)
{
    const LoneArrays<Key> arrays = arraysFor(update.heldAfter, m_reports[inFlight]);
    if (update.count <= maxShortReadings) {
        launchLoneUpdate(arrays, update, readings, stream());
        return;
    }
    const NumberOf<Key>* pinned = readings.data();
    if (!isPinned(pinned)) {
        if (!m_longReadings) {
            m_longReadings = allocatePinned<NumberOf<Key>>(mostInFlight * maxLongReadings);
        }
        NumberOf<Key>* const copy = &m_longReadings[inFlight * maxLongReadings];
        std::ranges::copy(readings, copy);
        pinned = copy;
    }
    launchLongUpdate(arrays, update, pinned, m_longScratch.prepare(std::size_t{2} * maxLongReadings, m_state.resources),
                     stream());
}

template <class Key>
void CudaLoneUpdates<Key>::advance(const LoneUpdate& update)
{
    if (m_slices.isCut()) {
        m_slices.advance(update);
    } else {
        std::swap(m_state.keys, m_state.spare);
    }
}

template <class Key>
DeviceView CudaLoneUpdates<Key>::viewAfter(const LoneUpdate& update) const
{
    DeviceView view = m_state.view(update.heldAfter, update.station);
    if (m_slices.isCut()) {
        static_assert(offsetof(Stretch<Key>, before) == offsetof(Stretch<Key>, size) + sizeof(std::uint32_t));
        const LoneArrays<Key> slices = m_slices.arrays();
        view.keys = slices.keysIn;
        view.stream = stream();
        view.slices = {slices.stretches(), sliceCapacity, &slices.slicesIn->size,
                       sizeof(Stretch<Key>) / sizeof(std::uint32_t)};
    }
    return view;
}

template <class Key>
void CudaLoneUpdates<Key>::expect(LoneReport<Key>& report) const
{
    for (std::size_t q = 0; q < m_quantiles.size(); ++q) {
        std::atomic_ref(report.answers[q]).store(LoneReport<Key>::awaited, std::memory_order_release);
        if (m_slices.isCut()) {
            std::atomic_ref(report.sliceSizes[q]).store(LoneReport<Key>::awaited, std::memory_order_release);
        }
        if (LoneReport<Key>::positionsApart && m_slices.isCut()) {
            std::atomic_ref(report.positions[q]).store(LoneReport<Key>::awaited, std::memory_order_release);
        }
    }
}

/// Returns false if the resident kernel exited without applying the update.
template <class Key>
bool CudaLoneUpdates<Key>::await(LoneReport<Key>& report) const
{
    for (std::size_t q = 0; q < m_quantiles.size(); ++q) {
        if (!await(report.answers[q]) || (m_slices.isCut() && !await(report.sliceSizes[q])) ||
            (LoneReport<Key>::positionsApart && m_slices.isCut() && !await(report.positions[q]))) {
            return false;
        }
    }
    return true;
}

/// Returns false if the resident kernel exited without applying the update.
template <class Key>
bool CudaLoneUpdates<Key>::await(std::uint64_t& word) const
{
    bool answered = false;
    const auto answeredOrMissed = [&] {
        answered = std::atomic_ref(word).load(std::memory_order_acquire) != LoneReport<Key>::awaited;
        return answered || (m_resident && m_resident->running() && m_resident->missedUpdate());
    };
    if (!spinUntil(stream(), answeredOrMissed, m_state.resources.timeout())) {
        throw GpuError("CUDA: a kernel ended without its answer");
    }
    return answered;
}

template <class Key>
void CudaLoneUpdates<Key>::stopResident()
{
    if (m_resident) {
        m_resident->stop();
    }
}

template <class Key>
void CudaLoneUpdates<Key>::catchUp()
{
    stopResident();
    m_slices.fold();
}

template <class Key>
void CudaLoneUpdates<Key>::handOver()
{
    stopResident();
    m_slices.drop();
}

template class CudaLoneUpdates<EntryKey>;
template class CudaLoneUpdates<WideKey>;

} // namespace tidemark
