#include "engine/bench/method.h"

#include "engine/index/cuda/device_array.h"

#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/merge.h>
#include <thrust/remove.h>
#include <thrust/sort.h>

#include <algorithm>

namespace tidemark {
namespace {

struct IsStation {
    StationId station;

    __device__ bool operator()(StationId other) const { return other == station; }
};

__global__ void pickQuantiles(const float* sorted, std::uint32_t held, const __grid_constant__ Quantiles quantiles,
                              float* answers)
{
    answers[threadIdx.x] = sorted[quantiles.rank(threadIdx.x, held)];
}

/// Gives Thrust the same scratch memory for every call. Each algorithm used here asks for only one block.
class KeptScratch {
public:
    using value_type = char;

    char* allocate(std::ptrdiff_t bytes) { return m_block.prepare(bytes, m_resources); }
    void deallocate(char* /*memory*/, std::size_t /*bytes*/) {}

private:
    DeviceArray<char> m_block;
    DeviceResources m_resources;
};

/// Holds values and station ids in two arrays, and a second pair to write to. All have room for the workload at its
/// largest.
class ThrustBaseline : public Baseline {
public:
    ThrustBaseline(const Workload& workload, const Quantiles& quantiles) : Baseline(quantiles)
    {
        const std::vector<Entry> entries = startingEntries(workload);
        m_held = static_cast<std::uint32_t>(entries.size());
        const std::size_t longest = std::ranges::max(workload.cycle, {}, &UpdateHeader::count).count;
        std::vector<float> values(workload.mostHeld());
        std::vector<StationId> ids(values.size());
        for (std::size_t i = 0; i < entries.size(); ++i) {
            values[i] = narrowed(entries[i].value);
            ids[i] = entries[i].station;
        }
        m_now = {values, ids};
        m_next = m_now;
        m_uploaded.resize(longest);
    }

protected:
    struct Arrays {
        thrust::device_vector<float> values;
        thrust::device_vector<StationId> ids;

        auto both() { return thrust::make_zip_iterator(values.begin(), ids.begin()); }
    };

    void swapArrays()
    {
        m_now.values.swap(m_next.values);
        m_now.ids.swap(m_next.ids);
    }

    /// Copies all other stations' readings to the second arrays, and returns their number.
    std::uint32_t copyOthers(StationId station)
    {
        return thrust::remove_copy_if(policy(), m_now.both(), m_now.both() + m_held, m_now.ids.begin(), m_next.both(),
                                      IsStation{station}) -
               m_next.both();
    }

    static void upload(std::span<const float> readings, thrust::device_ptr<float> to)
    {
        check(cudaMemcpyAsync(to.get(), readings.data(), readings.size_bytes(), cudaMemcpyHostToDevice));
    }

    std::uint32_t answer(std::size_t held, std::span<float> values)
    {
        m_held = static_cast<std::uint32_t>(held);
        if (m_held > 0) {
            pickQuantiles<<<1, quantiles().size()>>>(m_now.values.data().get(), m_held, quantiles(), m_answers.get());
            check(cudaGetLastError());
            check(cudaDeviceSynchronize());
            std::copy_n(m_answers.get(), values.size(), values.begin());
        }
        return m_held;
    }

    auto policy() -> decltype(thrust::cuda::par_nosync(std::declval<KeptScratch&>()))
    {
        return thrust::cuda::par_nosync(m_scratch);
    }

    Arrays m_now;
    Arrays m_next;
    std::uint32_t m_held = 0;
    thrust::device_vector<float> m_uploaded;

private:
    KeptScratch m_scratch;
    Pinned<float> m_answers = allocatePinned<float>(maxQuantiles);
};

class Recipe final : public ThrustBaseline {
public:
    using ThrustBaseline::ThrustBaseline;

private:
    std::uint32_t update(StationId station, std::span<const float> readings, std::span<float> values) override
    {
        const auto held = m_now.values.begin();
        const auto ids = m_now.ids.begin();
        const auto kept = thrust::remove_if(held, held + m_held, ids, IsStation{station}) - held;
        thrust::remove_if(ids, ids + m_held, IsStation{station});
        thrust::device_vector<float> fresh(readings.data(), readings.data() + readings.size());
        m_stationIds.assign(readings.size(), station);
        thrust::device_vector<StationId> freshIds(m_stationIds);
        thrust::merge_by_key(held, held + kept, fresh.begin(), fresh.end(), ids, freshIds.begin(),
                             m_next.values.begin(), m_next.ids.begin());
        swapArrays();
        return answer(kept + readings.size(), values);
    }

    std::vector<StationId> m_stationIds;
};

class TunedThrust final : public ThrustBaseline {
public:
    using ThrustBaseline::ThrustBaseline;

private:
    std::uint32_t update(StationId station, std::span<const float> readings, std::span<float> values) override
    {
        upload(readings, m_uploaded.data());
        const std::uint32_t kept = copyOthers(station);
        thrust::merge_by_key(policy(), m_next.values.begin(), m_next.values.begin() + kept, m_uploaded.begin(),
                             m_uploaded.begin() + readings.size(), m_next.ids.begin(),
                             thrust::make_constant_iterator(station), m_now.values.begin(), m_now.ids.begin());
        return answer(kept + readings.size(), values);
    }
};

class Resort final : public ThrustBaseline {
public:
    using ThrustBaseline::ThrustBaseline;

private:
    std::uint32_t update(StationId station, std::span<const float> readings, std::span<float> values) override
    {
        const std::uint32_t kept = copyOthers(station);
        swapArrays();
        upload(readings, m_now.values.data() + kept);
        thrust::fill_n(policy(), m_now.ids.begin() + kept, readings.size(), station);
        const std::size_t held = kept + readings.size();
        thrust::sort_by_key(policy(), m_now.values.begin(), m_now.values.begin() + held, m_now.ids.begin());
        return answer(held, values);
    }
};

} // namespace

std::unique_ptr<Method> createRecipe(const Workload& workload, const Quantiles& quantiles)
{
    return std::make_unique<Recipe>(workload, quantiles);
}

std::unique_ptr<Method> createTunedThrust(const Workload& workload, const Quantiles& quantiles)
{
    return std::make_unique<TunedThrust>(workload, quantiles);
}

std::unique_ptr<Method> createResort(const Workload& workload, const Quantiles& quantiles)
{
    return std::make_unique<Resort>(workload, quantiles);
}

} // namespace tidemark
