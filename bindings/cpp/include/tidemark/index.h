#pragma once

#include <tidemark/device_pointer.h>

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
/// For one thread at a time. What it returns by span or pointer is valid until the next update.
/// Bad arguments throw std::invalid_argument and change nothing. A failure of the GPU, or a lack of memory, throws
/// another std::exception, and so does every later use of that index.
class Index {
public:
    enum class Backend { Auto, Cuda, Cpu };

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

    /// One row for each update of a batch.
    struct Results {
        /// The number of readings held after each update.
        std::span<const std::uint32_t> counts;
        /// Row after row, `width` in each.
        std::span<const float> values;
        std::size_t width = 0;

        std::span<const float> quantiles(std::size_t update) const { return values.subspan(update * width, width); }
    };

    struct Sorted {
        std::span<const float> values;
        std::span<const std::uint32_t> stations;
    };

    /// The arrays are ready for work that is queued on `stream`. Work on any other stream must wait for that one.
    struct SortedOnDevice {
        DevicePointer<const float> values;
        DevicePointer<const std::uint32_t> stations;
        std::size_t size = 0;
        DeviceStream stream;
    };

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

private:
    class State;

    State& state() const;

    std::unique_ptr<State> m_state;
};

} // namespace tidemark
