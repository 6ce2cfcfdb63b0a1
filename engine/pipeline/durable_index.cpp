#include "engine/pipeline/durable_index.h"

#include "engine/index/cpu/cpu_backend.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

/// The same as a display's watchdog allows. Tidemark's own kernels take milliseconds.
constexpr std::chrono::seconds usualTimeout{2};

BackendTuning withTimeout(BackendTuning tuning)
{
    tuning.gpuTimeout = tuning.gpuTimeout.value_or(usualTimeout);
    return tuning;
}

/// Returns the next smaller limit on a batch's readings, or nothing if that is not worth it: a batch that is small
/// beside the index saves little memory, and every batch walks the whole index.
std::optional<std::size_t> fewerReadings(std::optional<std::size_t> now, std::size_t held)
{
    const std::size_t fewer = now ? *now / 8 : maxUpdateReadings;
    return !now || fewer >= std::max<std::size_t>(16'384, held / 256) ? std::optional(fewer) : std::nullopt;
}

} // namespace

DurableIndex::DurableIndex(BackendChoice choice, BackendTuning tuning, const Channels& channels, OnFault onFault)
    : m_channels(channels), m_tuning(withTimeout(tuning)), m_onFault(std::move(onFault)),
      m_backend(openBackend(choice, m_tuning)), m_status{m_backend->info(), {}}
{
}

std::vector<ReadingBuffer> DurableIndex::load(const Quantiles& quantiles)
{
    m_index.reset();
    m_quantiles = quantiles;
    return use([this](const IndexSet&) { return std::move(m_built); });
}

void DurableIndex::build()
{
    if (m_status.info.onGpu && gpuIsStuck()) { // Destroying the last index may have shown that.
        throw GpuError("a kernel has not returned in time (--gpu-timeout)");
    }
    m_index = std::make_unique<IndexSet>(*m_backend, m_quantiles, m_readingsAtOnce);
    m_built.clear();
    for (const Channel& channel : m_channels.all()) {
        m_built.push_back(m_index->load(channel));
    }
}

void DurableIndex::retreat(const GpuError& error)
{
    if (!m_status.info.onGpu) {
        throw std::logic_error(std::string("a GPU error on the CPU backend: ") + error.what());
    }
    const std::size_t held = m_index ? m_index->first().size() : 0;
    m_index.reset();
    const bool outOfMemory = dynamic_cast<const GpuOutOfMemory*>(&error) != nullptr && !gpuIsStuck();
    m_readingsAtOnce = outOfMemory ? fewerReadings(m_readingsAtOnce, held) : std::nullopt;
    if (m_readingsAtOnce) {
        m_status.faults.push_back(
            fmt::format("The GPU goes on with batches of at most {} readings: {}", *m_readingsAtOnce, error.what()));
    } else {
        m_backend = openCpuBackend(fmt::format("it took over from the GPU: {}", error.what()), m_tuning);
        m_status.info = m_backend->info();
        m_status.faults.push_back(
            fmt::format("The CPU has taken over from the GPU, with no update lost: {}", error.what()));
    }
    m_onFault(m_status.info.onGpu);
}

} // namespace tidemark
