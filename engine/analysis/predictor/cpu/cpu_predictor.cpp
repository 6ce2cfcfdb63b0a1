#include "engine/analysis/predictor/cpu/fenced_memory.h"
#include "engine/analysis/predictor/cpu/guarded_fiber.h"
#include "engine/analysis/predictor/cpu/loaded_library.h"
#include "engine/analysis/predictor/cpu/system_compiler.h"
#include "engine/analysis/predictor/hidden_state.h"
#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/analysis/predictor/predictor_kernel.h"
#include "engine/index/cpu/look_ups/host_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace tidemark {
namespace {

using tidemark_prelude::Request;

/// No index of 32 bits into an array of doubles reaches past this.
constexpr std::size_t stateFenceBytes = std::size_t{32} << 30;
constexpr std::size_t stackFenceBytes = std::size_t{1} << 20;
/// A run that asks more than this is probably walking the index, and gets the sorted array to read by itself.
constexpr std::size_t mostRequests = 256;

/// Runs a predictor after each update that it is called for, while the index applies the batch.
class CpuPredictor final : public PredictorKernel, private HostReader {
public:
    explicit CpuPredictor(std::string_view library)
        : m_library(library), m_state(1, m_library->stateBytes, stateFenceBytes),
          m_stacks(1 + scanStackCount(), tidemark_prelude::stackBytes, stackFenceBytes),
          m_fiber(m_stacks.end(0), m_library->main, m_link)
    {
        m_link.state = m_state.end(0) - m_library->stateBytes;
        m_link.starts = true;
        for (std::size_t i = 0; i < scanStackCount(); ++i) {
            // At equal offsets, the tops of all stacks would compete for the same few places in the cache.
            m_link.stacks[i] = m_stacks.end(1 + i) - i % 64 * 320;
        }
    }

    std::string_view state() const override
    {
        return {static_cast<const char*>(m_link.state),
                m_link.starts || !m_failure.empty() ? 0 : m_library->stateBytes};
    }

    std::size_t stateBytes() const override { return m_library->stateBytes; }

    void setState(std::string_view state) override
    {
        m_link.starts = state.empty() || state.size() != m_library->stateBytes;
        if (m_link.starts) {
            m_state.zero();
        } else {
            std::memmove(m_link.state, state.data(), state.size());
        }
    }

    bool stateHasPointers() const override
    {
        constexpr std::size_t largestLibrary = std::size_t{64} << 20;
        return holdsAddressNear(state(), m_link.state, state().size()) ||
               holdsAddressNear(state(), m_library->outputNames, largestLibrary);
    }

    std::string_view way() const override { return "It runs on the CPU, for one update after another."; }
    std::string_view failure() const override { return m_failure; }

    Readings apply(SortedIndex& index, const Batch& batch, std::span<const PredictorCall> calls,
                   Results& results) override
    {
        const std::size_t outputs = calls.size() * m_library->rowBytes / m_library->outputBytes;
        m_rows.resize(outputs);
        m_nextRow = reinterpret_cast<char*>(m_rows.data());
        m_batch = batch;
        m_calls = calls;
        m_update = 0;
        m_timeout = index.gpuTimeout();
        index.apply(batch, results, {.host = this});
        return {m_rows.data(), outputs, m_library->outputBytes == sizeof(double) ? Width::Wide : Width::Narrow};
    }

private:
    std::size_t scanStackCount() const { return m_library->scans ? tidemark_prelude::scanStacks : 0; }

    void read(HostView& view) override
    {
        const std::size_t update = m_update++;
        if (m_calls.empty() || m_calls.front().update != update) {
            return;
        }
        if (m_failure.empty()) {
            describe(view, m_batch.updates[update], m_calls.front().time);
            run(view);
        }
        if (m_failure.empty()) {
            std::memcpy(m_nextRow, std::data(m_link.row), m_library->rowBytes);
        } else {
            std::memset(m_nextRow, 0xff, m_library->rowBytes); // NaN at either width.
        }
        m_nextRow += m_library->rowBytes;
        m_calls = m_calls.subspan(1);
    }

    void describe(const HostView& view, const UpdateHeader& update, Time time)
    {
        m_link.wide = view.width() == Width::Wide;
        m_link.count = view.count();
        const RankedKey likely = view.likelyValueKey();
        m_link.likelyRank = likely.rank;
        m_link.likelyKey = likely.valueKey;
        m_link.keys = nullptr;
        m_link.station = update.station;
        m_link.time = time.time_since_epoch().count();
        m_link.ownWide = m_batch.readingsOf(update).isWide();
        m_link.ownCount = update.count;
        m_batch.readingsOf(update).visit([this](auto readings) { m_link.ownReadings = readings.data(); });
    }

    void run(HostView& view)
    {
        GuardedFiber::limitTime(m_timeout);
        for (std::size_t requests = 0; m_failure.empty(); ++requests) {
            if (const GuardedFiber::Fault fault = m_fiber.resume(); fault != GuardedFiber::Fault::None) {
                m_failure = textOf(fault);
            } else if (m_link.request == Request::Nothing) {
                m_link.starts = false;
                return;
            } else {
                answer(view);
                if (requests == mostRequests) {
                    handOverKeys(view);
                }
            }
        }
    }

    void answer(HostView& view)
    {
        const bool rankExists = m_link.rank < view.count();
        switch (m_link.request) {
        case Request::ValueKey:
            m_link.answer = rankExists ? view.valueKeyAt(m_link.rank) : 0;
            break;
        case Request::Station:
            m_link.answer = rankExists ? view.stationAt(m_link.rank) : noStation;
            break;
        case Request::CountBelow:
            m_link.answer = view.countBelow(m_link.limit);
            break;
        case Request::Sum:
            std::ranges::transform(view.sumOfLeast(std::min(m_link.end, view.count())).digits(),
                                   view.sumOfLeast(std::min(m_link.rank, view.count())).digits(),
                                   std::begin(m_link.sum), std::minus());
            break;
        case Request::Keys:
            handOverKeys(view);
            break;
        case Request::Print:
            std::fwrite(std::data(m_link.text), 1, strnlen(std::data(m_link.text), sizeof m_link.text), stdout);
            std::fflush(stdout);
            break;
        case Request::Deadlock:
            m_failure = "its threads wait for each other at different barriers";
            break;
        default:
            m_failure = "it trapped";
        }
    }

    void handOverKeys(HostView& view) { m_link.keys = static_cast<const unsigned long long*>(view.keys()); }

    std::string textOf(GuardedFiber::Fault fault) const
    {
        switch (fault) {
        case GuardedFiber::Fault::BadAddress:
            return m_stacks.contains(GuardedFiber::badAddress()) ? "it overflowed its stack of 1 MiB"
                                                                 : "it used memory that is not its own";
        case GuardedFiber::Fault::Division:
            return "it divided a whole number by zero";
        case GuardedFiber::Fault::Overdue:
            return fmt::format("a run took longer than {:g} s (--gpu-timeout)",
                               std::chrono::duration<double>(m_timeout.value_or(Duration(0))).count());
        default:
            return "it went outside an array, followed a null pointer, or left a function without its result";
        }
    }

    LoadedLibrary m_library;
    FencedMemory m_state;
    FencedMemory m_stacks;
    tidemark_prelude::Link m_link{};
    GuardedFiber m_fiber;
    std::string m_failure;

    // The present batch.
    Batch m_batch;
    /// Those that are still to come.
    std::span<const PredictorCall> m_calls;
    std::size_t m_update = 0;
    GpuTimeout m_timeout;
    /// Float outputs fill only the first half.
    std::vector<double> m_rows;
    char* m_nextRow = nullptr;
};

class CpuCode final : public CompiledPredictor {
public:
    CpuCode(const std::string& path, const LoadedLibrary& loaded, SharedLibrary library)
        : CompiledPredictor(path, loaded->outputNames, loaded->rowBytes / loaded->outputBytes),
          m_library(std::move(library.bytes))
    {
        warnings = std::move(library.warnings);
        hasOtherVariables = libraryHasVariables(m_library);
    }

    std::unique_ptr<PredictorKernel> load() const override { return std::make_unique<CpuPredictor>(m_library); }

private:
    std::string m_library;
};

} // namespace

std::unique_ptr<CompiledPredictor> compileForCpu(const std::string& path, const std::string& source,
                                                 const std::stop_token& stop)
{
    SharedLibrary library = compileToLibrary(path, source, stop);
    std::unique_ptr<LoadedLibrary> loaded;
    try {
        loaded = std::make_unique<LoadedLibrary>(library.bytes);
    } catch (const PredictorError& error) {
        throw PredictorError(path + ": " + error.what());
    }
    return std::make_unique<CpuCode>(path, *loaded, std::move(library));
}

} // namespace tidemark
