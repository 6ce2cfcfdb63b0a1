#include <tidemark/index.h>

#include "engine/index/cpu/cpu_backend.h"
#include "engine/index/cuda/cuda_backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace tidemark {
namespace {

static_assert(Index::stationLimit == maxStations && Index::readingLimit == maxUpdateReadings);

/// The most readings staged at once. A larger batch is applied in parts.
constexpr std::size_t mostStaged = std::size_t{8} * maxUpdateReadings;

Quantiles quantilesOf(const std::vector<double>& percentages)
{
    if (percentages.empty()) {
        throw std::invalid_argument("at least one percentage is needed");
    }
    std::vector<double> rounded(percentages.size());
    std::ranges::transform(percentages, rounded.begin(),
                           [](double each) { return std::round(each * 1e7) / 1e7 + 0.0; });
    return Quantiles::parse(fmt::format("{:.7f}", fmt::join(rounded, ",")));
}

/// Opening a backend tests a card only the first time, and the card may have failed or filled up since. The library
/// cannot move an index to the CPU later, so it tests the card again here.
void tryOut(const Backend& backend)
{
    const float reading = 0;
    const UpdateHeader update{0, 0, 1};
    Results results;
    backend.createIndex(Quantiles::standard())->apply({{&update, 1}, std::span(&reading, 1)}, results);
}

std::unique_ptr<Backend> openFor(const Index::Options& options)
{
    const BackendTuning tuning{.cpuThreads = options.threads, .device = options.device, .gpuBytes = options.gpuBytes};
    if (options.backend == Index::Backend::Cpu) {
        return openCpuBackend("as asked", tuning);
    }
    const bool asked = options.backend == Index::Backend::Cuda;
    try {
        std::unique_ptr<Backend> backend = openCudaBackend(asked ? "as asked" : "a usable GPU was found", tuning);
        tryOut(*backend);
        return backend;
    } catch (const GpuError& error) {
        if (!asked) {
            return openCpuBackend(error.what(), tuning);
        }
        const auto* const unusable = dynamic_cast<const GpuUnusable*>(&error);
        throw GpuError(fmt::format("cannot use CUDA: {}; {}", error.what(),
                                   unusable != nullptr ? unusable->remedy() : "see what nvidia-smi says of the card"));
    }
}

/// Throws if an update is past a limit. Returns the total number of readings.
std::size_t check(std::span<const Index::Update> updates)
{
    std::size_t readings = 0;
    for (const Index::Update& update : updates) {
        if (update.station >= maxStations) {
            throw std::invalid_argument(
                fmt::format("station {} is past the limit of {} stations", update.station, maxStations));
        }
        if (update.readings.size() > maxUpdateReadings) {
            throw std::invalid_argument(
                fmt::format("an update has {} readings; the limit is {}", update.readings.size(), maxUpdateReadings));
        }
        readings += update.readings.size();
    }
    return readings;
}

/// Returns the number of readings copied. Nearly always all are finite, and then both loops are vectorised.
std::size_t copyFinite(std::span<const float> readings, float* room)
{
    const auto finite = [](float reading) { return std::isfinite(reading); };
    if (std::ranges::count_if(readings, finite) == std::ssize(readings)) {
        return std::ranges::copy(readings, room).out - room;
    }
    return std::ranges::copy_if(readings, room, finite).out - room;
}

} // namespace

class Index::State {
public:
    explicit State(const Options& options)
        : m_levels(quantilesOf(options.percentages)), m_backend(openFor(options)),
          m_index(m_backend->createIndex(m_levels)), m_latest(m_levels.size(), std::numeric_limits<float>::quiet_NaN())
    {
    }

    const BackendInfo& info() const { return m_backend->info(); }
    std::span<const float> latest() const { return m_latest; }
    std::size_t size() const { return m_index->size(); }

    void checkAlive() const
    {
        if (m_failure) {
            throw std::runtime_error("the index is lost: " + *m_failure);
        }
    }

    Results batch(std::span<const Update> updates)
    {
        const std::size_t readings = std::min(check(updates), mostStaged);
        guarded([&] {
            // The readings may point into an earlier result, so no result may change before they are staged.
            m_nextCounts.clear();
            m_nextValues.clear();
            m_running = m_latest;
            if (!m_staging || readings > m_stagingSize) {
                m_stagingSize = std::bit_ceil(readings);
                m_staging = m_backend->allocateReadings(m_stagingSize);
            }
            while (!updates.empty()) {
                updates = updates.subspan(applyPart(updates));
            }
        });
        m_counts.swap(m_nextCounts);
        m_values.swap(m_nextValues);
        std::ranges::copy(m_running, m_latest.begin());
        m_sortedIsCurrent = false;
        return {m_counts, m_values, m_levels.size()};
    }

    Sorted sorted()
    {
        if (!m_sortedIsCurrent) {
            guarded([&] {
                const std::vector<Entry> entries = m_index->entries();
                m_sortedValues.resize(entries.size());
                m_sortedStations.resize(entries.size());
                std::ranges::transform(entries, m_sortedValues.begin(), narrowed, &Entry::value);
                std::ranges::transform(entries, m_sortedStations.begin(), &Entry::station);
            });
            m_sortedIsCurrent = true;
        }
        return {m_sortedValues, m_sortedStations};
    }

    SortedOnDevice sortedOnDevice()
    {
        if (!info().onGpu) {
            throw std::logic_error("this index is not on a GPU: " + info().description());
        }
        DeviceColumns columns;
        guarded([&] { columns = m_index->deviceColumns(); });
        return {DevicePointer<const float>::fromRaw(static_cast<const float*>(columns.values)),
                DevicePointer<const std::uint32_t>::fromRaw(columns.stations), size(), DeviceStream(columns.stream)};
    }

    Memory memory()
    {
        MemoryUse use;
        guarded([&] { use = m_backend->memoryUse(*m_index); });
        return {use.index.bytes, use.usedBytes, use.totalBytes};
    }

private:
    void guarded(const auto& work)
    {
        try {
            m_backend->makeCurrent();
            work();
        } catch (const std::exception& error) {
            m_failure = error.what();
            throw;
        }
    }

    /// Applies as many updates as fit in the staging buffer, and returns their number.
    std::size_t applyPart(std::span<const Update> updates)
    {
        m_headers.clear();
        m_isUpdate.clear();
        std::uint32_t staged = 0;
        for (const Update& update : updates) {
            if (staged + update.readings.size() > m_stagingSize) {
                break;
            }
            const auto count = static_cast<std::uint32_t>(copyFinite(update.readings, m_staging.get() + staged));
            m_isUpdate.push_back(count > 0 || update.readings.empty());
            if (m_isUpdate.back()) {
                m_headers.push_back({update.station, staged, count});
            }
            staged += count;
        }
        std::uint32_t held = m_index->size();
        m_index->apply({m_headers, std::span(m_staging.get(), staged)}, m_results);
        for (std::size_t row = 0; const bool isUpdate : m_isUpdate) {
            if (isUpdate) {
                held = m_results.counts[row];
                std::ranges::copy(m_results.quantiles(row++), m_running.begin());
            }
            m_nextCounts.push_back(held);
            m_nextValues.insert(m_nextValues.end(), m_running.begin(), m_running.end());
        }
        return m_isUpdate.size();
    }

    Quantiles m_levels;
    std::unique_ptr<tidemark::Backend> m_backend;
    BatchMemory m_staging;
    std::size_t m_stagingSize = 0;
    std::unique_ptr<SortedIndex> m_index;
    std::optional<std::string> m_failure;

    // Working state of the batch being applied.
    std::vector<UpdateHeader> m_headers;
    std::vector<bool> m_isUpdate;
    tidemark::Results m_results;
    std::vector<float> m_running;
    std::vector<std::uint32_t> m_nextCounts;
    std::vector<float> m_nextValues;

    // The results that callers hold spans of.
    std::vector<float> m_latest;
    std::vector<std::uint32_t> m_counts;
    std::vector<float> m_values;
    std::vector<float> m_sortedValues;
    std::vector<std::uint32_t> m_sortedStations;
    bool m_sortedIsCurrent = false;
};

Index::Index() : Index(Options()) {}
Index::Index(const Options& options) : m_state(std::make_unique<State>(options)) {}
Index::Index(Index&& other) noexcept = default;
Index& Index::operator=(Index&& other) noexcept = default;
Index::~Index() = default;

Index::State& Index::state() const
{
    if (!m_state) {
        throw std::logic_error("this index has been moved from");
    }
    m_state->checkAlive();
    return *m_state;
}

bool Index::onGpu() const
{
    return state().info().onGpu;
}

std::string Index::description() const
{
    return state().info().description();
}

std::span<const float> Index::update(std::uint32_t station, std::span<const float> readings)
{
    const Update update{station, readings};
    batch({&update, 1});
    return quantiles();
}

Index::Results Index::batch(std::span<const Update> updates)
{
    return state().batch(updates);
}

std::span<const float> Index::quantiles() const
{
    return state().latest();
}

std::size_t Index::size() const
{
    return state().size();
}

Index::Sorted Index::sorted()
{
    return state().sorted();
}

Index::SortedOnDevice Index::sortedOnDevice()
{
    return state().sortedOnDevice();
}

Index::Memory Index::memory() const
{
    return state().memory();
}

} // namespace tidemark
