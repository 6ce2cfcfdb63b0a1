#include "engine/analysis/predictor/cuda/pass_runs.h"

#include "engine/analysis/predictor/prelude/cuda/arguments.h"
#include "engine/index/cuda/cuda_waits.h"
#include "engine/index/cuda/kernels/batch_kernels.h"
#include "engine/index/cuda/kernels/tile_shape.h"
#include "engine/index/pass_limits.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

using tidemark_prelude::PassArguments;
using tidemark_prelude::PlannedCall;
using tidemark_prelude::PlannedUpdate;

// What the prelude assumes.
static_assert(valueShiftOf<EntryKey> == 32 && valueShiftOf<WideKey> == 64 && tagBits == 12);
static_assert(maxPassUpdates == 2048);
static_assert(sizeof(PlannedCall) == sizeof(PredictorCall));
static_assert(sizeof(PlannedUpdate) == sizeof(PassUpdate) &&
              offsetof(PlannedUpdate, stationCount) == offsetof(PassUpdate, stationCount) &&
              offsetof(PlannedUpdate, offset) == offsetof(PassUpdate, offset) &&
              offsetof(PlannedUpdate, heldAfter) == offsetof(PassUpdate, heldAfter));
constexpr std::size_t termBytes = 16;

/// About 60 ms for one run, and 200 ms for all runs of a pass that go in order. A slower predictor is better off after
/// one update at a time, where its look-ups are cheap and each run has the whole timeout.
constexpr long long cyclesForOne = 100'000'000;
constexpr long long cyclesInOrder = 350'000'000;
/// A walk is allowed this many more for each key.
constexpr long long cyclesPerKey = 32;

} // namespace

PassRuns::PassRuns(const CudaCode& code, void* state, cudaStream_t inOrder)
    : m_traits(code.traits), m_program(code.passProgram), m_state(state), m_inOrder(inOrder)
{
}

bool PassRuns::apply(SortedIndex& index, const Batch& batch, std::span<const PredictorCall> calls, Results& results,
                     std::byte* rows)
{
    std::ranges::copy(calls, m_calls.prepare(calls.size(), [&index] { index.finish(); }));
    if (const std::size_t bytes = calls.size() * m_traits.measuredBytes; !m_measured.holds(bytes)) {
        index.finish();
        m_measured.prepare(bytes, m_resources);
    }
    m_callsLeft = {m_calls.data(), calls.size()};
    m_updatesDone = 0;
    m_rows = rows;
    m_gaveUp[0] = 0;
    index.apply(batch, results, {.pass = this});
    if (m_traits.measuredBytes > 0) {
        awaitWork(m_inOrder, index.gpuTimeout());
    }
    return m_gaveUp[0] == 0;
}

/// A walk goes over the keys of all updates of the pass, alive or not, so it is quicker in a short one.
std::size_t PassRuns::longestPass() const
{
    if (m_traits.walks) {
        return usesOneBlock() ? 64 : 256;
    }
    return maxPassUpdates;
}

std::size_t PassRuns::scratchBytes(std::size_t tiles, std::size_t updates) const
{
    return m_traits.sums ? tiles * (tileSize * sizeof(double) + updates * termBytes) : 0;
}

void PassRuns::read(const DevicePass& pass)
{
    const std::size_t firstUpdate = std::exchange(m_updatesDone, m_updatesDone + pass.updateCount);
    const std::span calls(m_callsLeft.begin(),
                          std::ranges::lower_bound(m_callsLeft, m_updatesDone, {}, &PredictorCall::update));
    m_callsLeft = m_callsLeft.subspan(calls.size());
    if (calls.empty() || m_gaveUp[0] != 0) {
        return;
    }
    const auto firstCall = static_cast<std::size_t>(calls.data() - m_calls.data());
    const std::uint32_t tiles = piecesFor(pass.mergedCount, tileSize);
    auto* const exactValues = static_cast<double*>(pass.scratch);
    const long long forWalks = m_traits.walks ? cyclesPerKey * pass.mergedCount : 0;
    PassArguments arguments{.merged = static_cast<const unsigned long long*>(pass.merged),
                            .lives = pass.lives,
                            .aliveInTile = pass.aliveInTile,
                            .aliveInGroup = pass.aliveInGroup,
                            .updates = static_cast<const PlannedUpdate*>(pass.updates),
                            .readings = pass.readings,
                            .exactValues = exactValues,
                            .tileSums = m_traits.sums ? exactValues + std::size_t{tiles} * tileSize : nullptr,
                            .calls = reinterpret_cast<const PlannedCall*>(calls.data()),
                            .measured = m_measured.data() + firstCall * m_traits.measuredBytes,
                            .rows = m_rows + firstCall * m_traits.rowBytes,
                            .state = m_state,
                            .gaveUp = m_gaveUp.get(),
                            .mostCycles = (usesOneBlock() ? cyclesInOrder : cyclesForOne) + forWalks,
                            .mergedCount = pass.mergedCount,
                            .updateCount = pass.updateCount,
                            .callCount = static_cast<unsigned>(calls.size()),
                            .firstUpdate = static_cast<unsigned>(firstUpdate),
                            .wide = pass.width == Width::Wide};
    const KernelQueue queue{static_cast<cudaStream_t>(pass.stream), pass.timeout};

    if (m_traits.sums && pass.mergedCount > 0) {
        m_program.launch({"tidemarkSumTiles", tiles, tidemark_prelude::blockThreads}, &arguments, queue);
    }
    // The fewer the blocks, the more threads each needs to keep the card busy with a walk.
    const unsigned blocks = usesOneBlock() ? 1 : arguments.callCount;
    constexpr unsigned threadsInAll = 131'072;
    const unsigned walkers = std::clamp(std::bit_floor(threadsInAll / blocks), 32U, CudaCode::mostWalkers);
    m_program.launch({"tidemarkPass", blocks, m_traits.walks ? walkers : tidemark_prelude::warpThreads}, &arguments,
                     queue);
    if (m_traits.measuredBytes > 0) {
        check(cudaEventRecord(m_measuredEvent.get(), queue.stream));
        check(cudaStreamWaitEvent(m_inOrder, m_measuredEvent.get()));
        arguments.mostCycles = cyclesInOrder;
        m_program.launch({"tidemarkInOrder", 1, tidemark_prelude::blockThreads}, &arguments, {m_inOrder, pass.timeout});
    }
}

} // namespace tidemark
