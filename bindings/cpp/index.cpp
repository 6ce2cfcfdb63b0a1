#include <tidemark/index.h>

#include "bindings/cpp/batches.h"
#include "engine/index/cpu/cpu_backend.h"
#include "engine/index/cuda/cuda_backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

static_assert(Index::stationLimit == maxStations && Index::readingLimit == maxUpdateReadings);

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

Readings viewOf(Index::Numbers numbers)
{
    return numbers.doubles().empty() ? Readings(numbers.floats()) : Readings(numbers.doubles());
}

void check(const Batches::Update& update, Index::Precision precision)
{
    if (update.station >= maxStations) {
        throw std::invalid_argument(
            fmt::format("station {} is past the limit of {} stations", update.station, maxStations));
    }
    if (update.readings.size() > maxUpdateReadings) {
        throw std::invalid_argument(
            fmt::format("an update has {} readings; the limit is {}", update.readings.size(), maxUpdateReadings));
    }
    if (precision == Index::Precision::Single && update.readings.isWide()) {
        for (const double reading : update.readings.as<double>()) {
            if (std::isfinite(reading) && std::isinf(narrowed(reading))) {
                throw std::invalid_argument(fmt::format("{} is beyond the range of single precision", reading));
            }
        }
    }
}

} // namespace

class Index::State {
public:
    State(const Options& options, Precision precision)
        : m_levels(quantilesOf(options.percentages)), m_precision(precision), m_backend(openFor(options)),
          m_index(m_backend->createIndex(m_levels)), m_batches(*m_backend, *m_index)
    {
        if (precision == Precision::Double) {
            m_index->widen();
        }
    }

    const BackendInfo& info() const { return m_backend->info(); }
    Batches& batches() { return m_batches; }
    std::size_t size() const { return m_index->size(); }
    bool isWide() const { return m_index->width() == Width::Wide; }

    void checkAlive() const
    {
        if (m_failure) {
            throw std::runtime_error("the index is lost: " + *m_failure);
        }
    }

    void widen()
    {
        if (m_precision == Precision::Single) {
            throw std::logic_error("an index with Precision::Single cannot hold doubles");
        }
        guarded([&] { m_index->widen(); });
    }

    template <class Number, class SomeUpdate>
    ResultsOf<Number> batch(std::span<const SomeUpdate> updates)
    {
        m_updates.clear();
        for (const SomeUpdate& update : updates) {
            m_updates.push_back({update.station, viewOf(update.readings)});
            check(m_updates.back(), m_precision);
        }
        if (m_precision == Precision::Auto && !isWide() &&
            !std::ranges::all_of(m_updates, &Readings::fitFloats, &Batches::Update::readings)) {
            widen();
        }
        guarded([&] { m_batches.apply(m_updates); });
        m_sortedIsCurrent = false;
        m_sortedWidened.clear();
        return {m_batches.counts(), m_batches.values<Number>(), m_levels.size()};
    }

    template <class Number>
    SortedOf<Number> sorted()
    {
        if (!m_sortedIsCurrent) {
            guarded([&] { m_index->copyTo(m_sorted); });
            m_sortedIsCurrent = true;
        }
        Readings values = m_sorted.values;
        if (values.width() != widthOf<Number>) {
            if (m_sortedWidened.empty()) {
                m_sortedWidened.resize(values.size());
                values.copyTo(std::span(m_sortedWidened));
            }
            values = m_sortedWidened;
        }
        return {values.as<Number>(), m_sorted.stations};
    }

    template <class Number>
    SortedOnDeviceOf<Number> sortedOnDevice()
    {
        if (!info().onGpu) {
            throw std::logic_error("this index is not on a GPU: " + info().description());
        }
        if (widthOf<Number> == Width::Wide) {
            widen();
        }
        DeviceColumns columns;
        guarded([&] { columns = m_index->deviceColumns(); });
        return {DevicePointer<const Number>::fromRaw(static_cast<const Number*>(columns.values)),
                DevicePointer<const std::uint32_t>::fromRaw(columns.stations), size(), DeviceStream(columns.stream)};
    }

    Memory memory()
    {
        MemoryUse use;
        guarded([&] { use = m_backend->memoryUse(m_index->footprint()); });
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

    Quantiles m_levels;
    Precision m_precision;
    std::unique_ptr<tidemark::Backend> m_backend;
    std::unique_ptr<SortedIndex> m_index;
    Batches m_batches;
    std::optional<std::string> m_failure;
    std::vector<Batches::Update> m_updates;

    // Callers hold spans of these. Each is filled when it is first asked for after an update.
    SortedColumns m_sorted;
    bool m_sortedIsCurrent = false;
    std::vector<double> m_sortedWidened;
};

Index::Index() : Index(Options()) {}
Index::Index(const Options& options) : Index(options, Precision::Auto) {}
Index::Index(const Options& options, Precision precision) : m_state(std::make_unique<State>(options, precision)) {}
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

Index::State& Index::narrowState() const
{
    if (isWide()) {
        throw std::logic_error("this index holds doubles, which floats would round; use update<double>(), "
                               "quantiles<double>() and the like, or make it with Precision::Single");
    }
    return state();
}

bool Index::isWide() const
{
    return state().isWide();
}

void Index::widen()
{
    state().widen();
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
    return narrowState().batch<float>(updates);
}

std::span<const float> Index::quantiles() const
{
    return narrowState().batches().latest<float>();
}

std::size_t Index::size() const
{
    return state().size();
}

Index::Sorted Index::sorted()
{
    return narrowState().sorted<float>();
}

Index::SortedOnDevice Index::sortedOnDevice()
{
    return narrowState().sortedOnDevice<float>();
}

Index::Memory Index::memory() const
{
    return state().memory();
}

Index::ResultsOf<double> Index::batchInDoubles(std::span<const AnyUpdate> updates)
{
    return state().batch<double>(updates);
}

std::span<const double> Index::quantilesInDoubles() const
{
    return state().batches().latest<double>();
}

Index::SortedOf<double> Index::sortedInDoubles()
{
    return state().sorted<double>();
}

Index::SortedOnDeviceOf<double> Index::sortedOnDeviceInDoubles()
{
    return state().sortedOnDevice<double>();
}

} // namespace tidemark
