#include "engine/analysis/predictor/batch_in_parts.h"
#include "engine/analysis/predictor/cuda/cuda_state.h"
#include "engine/analysis/predictor/cuda/pass_runs.h"
#include "engine/analysis/predictor/hidden_state.h"
#include "engine/analysis/predictor/prelude/cuda/arguments.h"
#include "engine/index/cuda/cuda_waits.h"

#include <atomic>
#include <cstring>

namespace tidemark {
namespace {

using tidemark_prelude::missedBit;
using tidemark_prelude::smallStateBytes;
using tidemark_prelude::SortedArguments;

/// Runs a predictor in one of three ways, which all give the same bits:
/// - within the batch passes;
/// - right behind the kernel of each lone update;
/// - on the sorted array, with the batch cut at each call. That is the only way for one that does not suit a pass.
class CudaPredictor final : public PredictorKernel, private LoneReader {
public:
    explicit CudaPredictor(const CudaCode& code)
        : m_traits(code.traits), m_launchesEarly(code.architecture >= 90), m_program(code.sortedProgram),
          m_state(code.traits.stateBytes)
    {
        if (m_traits.suitsPass) {
            m_passRuns.emplace(code, m_state.onDevice(), m_stream.get());
        }
    }

    CudaPredictor(const CudaPredictor&) = delete;
    CudaPredictor& operator=(const CudaPredictor&) = delete;
    ~CudaPredictor() override { awaitQuietly(m_stream.get(), m_timeout); }

    std::string_view state() const override { return m_state.kept(); }
    std::size_t stateBytes() const override { return m_traits.stateBytes; }
    void setState(std::string_view state) override { m_state.set(state); }
    bool stateHasPointers() const override { return holdsAddressNear(state(), m_state.onDevice(), state().size()); }

    std::string_view way() const override
    {
        if (!m_traits.suitsPass) {
            return "The index is sorted anew for each update, which is the slowest way. The usual causes are scan(), "
                   "atomics, printf, pointers, over 1 KiB of members, and thousands of look-ups.";
        }
        if (m_traits.measuredBytes > 0) {
            return "measure() runs for all updates of a batch at once, and predict() in order, which is the fastest "
                   "way with state.";
        }
        return m_traits.stateBytes == 0 ? "It runs for all updates of a batch at once, which is the fastest way."
                                        : "It runs in order, within the batch pass. It is faster if a measure() looks "
                                          "at the fleet, and predict() only keeps the state.";
    }

    Readings apply(SortedIndex& index, const Batch& batch, std::span<const PredictorCall> calls,
                   Results& results) override
    {
        m_timeout = index.gpuTimeout();
        index.needWholeWindows(m_traits.readsUpdate);
        m_rows.prepare(calls.size() * m_traits.rowBytes, [&index] { index.finish(); });
        m_state.begin(m_program, ownQueue());
        if (!m_traits.suitsPass) {
            applyCutAtCalls(index, batch, calls, results);
        } else if (suitsLoneUpdates(index, batch)) {
            applyOneByOne(index, batch, calls, results);
        } else if (m_passRuns->apply(index, batch, calls, results, m_rows.data())) {
            m_state.fetch(ownQueue());
        } else {
            m_traits.suitsPass = false;
            throw PredictorNeedsAnotherTry();
        }
        m_state.end();
        return {m_rows.data(), calls.size() * m_traits.outputCount(), m_traits.outputWidth};
    }

private:
    KernelQueue ownQueue() const { return {m_stream.get(), m_timeout}; }
    static KernelQueue queueOf(const DeviceView& view)
    {
        return {static_cast<cudaStream_t>(view.stream), view.timeout};
    }
    std::size_t reportedStateBytes() const { return m_traits.stateBytes <= smallStateBytes ? m_traits.stateBytes : 0; }

    /// A pass costs as much as three lone updates, and one more for each 750,000 readings held. But lone updates cost a
    /// pass each if the rank slices lack what the predictor asks for. One thread is too slow for sums and walks.
    bool suitsLoneUpdates(const SortedIndex& index, const Batch& batch) const
    {
        const std::size_t most = m_slicesMissed ? 1 : 3 + index.size() / 750'000;
        return batch.updates.size() <= most && !m_traits.sums && !m_traits.walks;
    }

    void describe(const UpdateHeader& update, Time time, void* out)
    {
        m_arguments.state = m_state.onDevice();
        m_arguments.out = out;
        m_arguments.time = time.time_since_epoch().count();
        m_arguments.ownCount = update.count;
        m_arguments.station = update.station;
    }

    void describe(const DeviceView& view)
    {
        m_arguments.keys = static_cast<const unsigned long long*>(view.keys);
        m_arguments.ownReadings = view.lastUpdate;
        m_arguments.count = view.count;
        m_arguments.wide = view.width == Width::Wide;
        m_arguments.slices = view.slices.count;
        m_arguments.sliceCapacity = view.slices.capacity;
        m_arguments.sliceSizes = view.slices.sizes;
        m_arguments.sliceSizesStride = view.slices.sizesStride;
        m_queue = queueOf(view);
    }

    void applyCutAtCalls(SortedIndex& index, const Batch& batch, std::span<const PredictorCall> calls, Results& results)
    {
        m_parts.start(index, batch, results);
        for (std::size_t i = 0; i < calls.size(); ++i) {
            m_parts.applyUntil(calls[i].update + 1);
            describe(batch.updates[calls[i].update], calls[i].time, m_rows.data() + i * m_traits.rowBytes);
            describe(index.deviceView());
            if (m_traits.scans) {
                m_program.launch({"tidemarkScan", 256, 256}, &m_arguments, m_queue);
            }
            m_program.launch({"tidemarkPredict"}, &m_arguments, m_queue);
            // A launch blocks without a timeout if the queue is full, and nothing else waits on an empty index.
            if (m_arguments.count == 0 || i + 1 == calls.size()) {
                awaitWork(m_queue.stream, m_timeout);
            }
        }
        m_parts.applyRest();
        m_state.fetch(ownQueue());
    }

    void applyOneByOne(SortedIndex& index, const Batch& batch, std::span<const PredictorCall> calls, Results& results)
    {
        m_parts.start(index, batch, results);
        for (std::size_t i = 0; i < calls.size(); ++i) {
            m_parts.applyUntil(calls[i].update);
            describe(batch.updates[calls[i].update], calls[i].time, m_report.get());
            m_launched = false;
            m_parts.applyUntil(calls[i].update + 1, {.lone = this});

            std::byte* const row = m_rows.data() + i * m_traits.rowBytes;
            m_slicesMissed = m_launched && !awaitReport(row);
            if (m_slicesMissed && m_traits.measuredBytes == 0) { // Its members may have changed by then.
                m_state.goBackToReported(m_queue);
            }
            if (m_slicesMissed || !m_launched) {
                read(index.deviceView());
                awaitReport(row);
            }
        }
        m_parts.applyRest();
        if (m_traits.stateBytes > smallStateBytes) {
            m_state.fetch(m_queue);
        }
    }

    void read(const DeviceView& view) override
    {
        describe(view);
        m_arguments.ticket = m_arguments.ticket % (missedBit - 1) + 1;
        m_program.launch({.name = "tidemarkLone", .early = m_launchesEarly}, &m_arguments, m_queue);
        m_launched = true;
    }

    /// Returns false if the rank slices lacked what the predictor asked for.
    bool awaitReport(std::byte* row)
    {
        if ((awaitWord(0) >> 32 & missedBit) != 0) {
            return false;
        }
        std::size_t next = 0;
        const auto take = [&](void* to, std::size_t bytes) {
            for (std::size_t at = 0; at < bytes; at += sizeof(std::uint32_t)) {
                const auto payload = static_cast<std::uint32_t>(awaitWord(next++));
                std::memcpy(static_cast<char*>(to) + at, &payload, std::min(sizeof payload, bytes - at));
            }
        };
        take(row, m_traits.rowBytes);
        take(m_state.reported().data(), reportedStateBytes());
        return true;
    }

    std::uint64_t awaitWord(std::size_t number) const
    {
        std::uint64_t word = 0;
        const auto hasArrived = [&] {
            word = std::atomic_ref(m_report[number]).load(std::memory_order_acquire);
            return (word >> 32 & ~missedBit) == m_arguments.ticket;
        };
        if (!spinUntil(m_queue.stream, hasArrived, m_timeout)) {
            throw GpuError("CUDA: a predictor ended without its outputs");
        }
        return word;
    }

    static Pinned<std::uint64_t> emptyReport()
    {
        constexpr std::size_t words = (maxPredictorOutputs * sizeof(double) + smallStateBytes) / sizeof(std::uint32_t);
        Pinned<std::uint64_t> report = allocatePinned<std::uint64_t>(words);
        std::fill_n(report.get(), words, 0);
        return report;
    }

    PredictorTraits m_traits;
    const bool m_launchesEarly;
    CudaProgram m_program;
    CudaState m_state;
    Stream m_stream = createStream(StreamPriority::Urgent);
    GpuTimeout m_timeout;
    std::optional<PassRuns> m_passRuns;
    PinnedArray<std::byte> m_rows;
    Pinned<std::uint64_t> m_report = emptyReport();
    BatchInParts m_parts;
    bool m_slicesMissed = false;

    // The present run on the sorted array or the slices.
    SortedArguments m_arguments{};
    KernelQueue m_queue;
    bool m_launched = false;
};

} // namespace

std::unique_ptr<PredictorKernel> CudaCode::load() const
{
    return std::make_unique<CudaPredictor>(*this);
}

} // namespace tidemark
