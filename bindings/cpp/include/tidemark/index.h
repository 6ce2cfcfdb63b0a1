#pragma once

#include <tidemark/device_pointer.h>

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tidemark {

/// All stations' current readings, sorted by value and then station, with exact quantiles after every update. Results
/// are the same, bit for bit, on every backend and however the updates are cut into batches.
///
/// It holds floats until it is given a double that no float stands for, and is wide from then on. A float stands for
/// its shortest text, so 0.1F and 0.1 are the same reading, and widening changes no reading. The calls with `<double>`
/// always work. Those that return floats throw std::logic_error on a wide index and change nothing, since they would
/// have to round.
///
/// For one thread at a time. What it returns by span or pointer is valid until the next update.
/// Bad arguments throw std::invalid_argument and change nothing. A failure of the GPU, or a lack of memory, throws
/// another std::exception, and so does every later use of that index.
class Index {
public:
    enum class Backend { Auto, Cuda, Cpu };
    /// Auto widens when a reading needs it. Single rounds doubles to floats, and refuses those beyond their range.
    /// Double is wide from the start.
    enum class Precision { Auto, Single, Double };

    struct Options {
        /// Auto takes the GPU if it works.
        Backend backend = Backend::Auto;
        /// Up to 16, from 0 to 100. They are rounded to 7 decimals.
        std::vector<double> percentages = {1, 5, 25, 50, 75, 95, 99};
        /// The card. Each call makes it the thread's current device.
        int device = 0;
        /// The most device memory to take.
        std::optional<std::size_t> gpuBytes = std::nullopt;
        /// The most threads for a batch on the CPU; 0 is one for each core.
        unsigned threads = 0;
    };

    /// Replaces all readings of a station. An empty update withdraws them. NaN and infinities are dropped, and an
    /// update that consists only of those changes nothing.
    struct Update {
        /// Below stationLimit. Memory use grows with the greatest number, so number the stations from 0.
        std::uint32_t station = 0;
        /// In any order; at most readingLimit.
        std::span<const float> readings;
    };

    /// A view of floats or of doubles.
    class Numbers {
    public:
        Numbers() = default;
        template <class Floats>
            requires std::convertible_to<const Floats&, std::span<const float>>
        Numbers(const Floats& floats) : m_floats(floats)
        {
        }
        template <class Doubles>
            requires std::convertible_to<const Doubles&, std::span<const double>>
        Numbers(const Doubles& doubles) : m_doubles(doubles)
        {
        }
        Numbers(const double* first, std::size_t count) : m_doubles(first, count) {}

        /// At least one of the two is empty.
        std::span<const float> floats() const { return m_floats; }
        std::span<const double> doubles() const { return m_doubles; }

    private:
        std::span<const float> m_floats;
        std::span<const double> m_doubles;
    };

    /// An Update of floats or of doubles.
    struct AnyUpdate {
        std::uint32_t station = 0;
        Numbers readings;
    };

    /// One row for each update of a batch.
    template <class Number>
    struct ResultsOf {
        /// The number of readings held after each update.
        std::span<const std::uint32_t> counts;
        /// Row after row, `width` in each.
        std::span<const Number> values;
        std::size_t width = 0;

        std::span<const Number> quantiles(std::size_t update) const { return values.subspan(update * width, width); }
    };
    using Results = ResultsOf<float>;

    template <class Number>
    struct SortedOf {
        std::span<const Number> values;
        std::span<const std::uint32_t> stations;
    };
    using Sorted = SortedOf<float>;

    /// The arrays are ready for work that is queued on `stream`. Work on any other stream must wait for that one.
    template <class Number>
    struct SortedOnDeviceOf {
        DevicePointer<const Number> values;
        DevicePointer<const std::uint32_t> stations;
        std::size_t size = 0;
        DeviceStream stream;
    };
    using SortedOnDevice = SortedOnDeviceOf<float>;

    /// Device memory on the CUDA backend, and otherwise host memory.
    struct Memory {
        std::size_t indexBytes = 0;
        /// In use by all programs together.
        std::size_t usedBytes = 0;
        std::size_t totalBytes = 0;
    };

    static constexpr std::uint32_t stationLimit = 1'000'000;
    static constexpr std::uint32_t readingLimit = 1'048'576;

    Index();
    /// Throws std::runtime_error, with the remedy, if Backend::Cuda is asked for and cannot be used.
    explicit Index(const Options& options);
    Index(const Options& options, Precision precision);
    /// An index that has been moved from throws std::logic_error when it is used.
    Index(Index&& other) noexcept;
    Index& operator=(Index&& other) noexcept;
    ~Index();

    bool onGpu() const;
    /// Which backend is in use, and why.
    std::string description() const;

    /// Returns quantiles().
    std::span<const float> update(std::uint32_t station, std::span<const float> readings);
    /// Gives the same results as calling update() for each, and is much faster.
    Results batch(std::span<const Update> updates);

    /// In the order of the percentages; NaN while nothing is held.
    std::span<const float> quantiles() const;
    /// Readings held.
    std::size_t size() const;
    /// A copy on the host. It is made on the first call after an update, and then reused.
    Sorted sorted();
    /// Throws std::logic_error unless onGpu().
    SortedOnDevice sortedOnDevice();
    Memory memory() const;

    /// Whether it holds doubles.
    bool isWide() const;
    /// Makes it hold doubles from now on, which ends the life of its arrays on the device. Throws std::logic_error
    /// under Precision::Single.
    void widen();

    // The same calls with results in doubles. Where the argument is of doubles, `<double>` can be left out.

    template <std::same_as<double> Number = double>
    std::span<const Number> update(std::uint32_t station, Numbers readings)
    {
        const AnyUpdate only{station, readings};
        batchInDoubles({&only, 1});
        return quantilesInDoubles();
    }
    template <std::same_as<double> Number = double>
    ResultsOf<Number> batch(std::span<const AnyUpdate> updates)
    {
        return batchInDoubles(updates);
    }
    template <std::same_as<double> Number>
    std::span<const Number> quantiles() const
    {
        return quantilesInDoubles();
    }
    template <std::same_as<double> Number>
    SortedOf<Number> sorted()
    {
        return sortedInDoubles();
    }
    /// Calls widen() first.
    template <std::same_as<double> Number>
    SortedOnDeviceOf<Number> sortedOnDevice()
    {
        return sortedOnDeviceInDoubles();
    }

private:
    class State;

    ResultsOf<double> batchInDoubles(std::span<const AnyUpdate> updates);
    std::span<const double> quantilesInDoubles() const;
    SortedOf<double> sortedInDoubles();
    SortedOnDeviceOf<double> sortedOnDeviceInDoubles();

    State& state() const;
    /// For the calls that return floats.
    State& narrowState() const;

    std::unique_ptr<State> m_state;
};

} // namespace tidemark
