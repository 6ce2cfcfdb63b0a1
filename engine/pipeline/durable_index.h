#pragma once

#include "engine/analysis/predictor/predictor_kernel.h"
#include "engine/fleet/fleet.h"
#include "engine/index/backend_status.h"

#include <functional>

namespace tidemark {

/// An index that outlives its GPU. After a fault it is made anew from the fleet: on the GPU with smaller batches if
/// memory ran out and that may help, and otherwise on the CPU.
class DurableIndex {
public:
    /// Called after an index has been given up and before the fleet is read, with whether the next one is on the GPU.
    using OnFault = std::function<void(bool stillOnGpu)>;

    /// Throws GpuError as openBackend does. It holds no index until load().
    DurableIndex(BackendChoice choice, BackendTuning tuning, OnFault onFault);

    const Backend& backend() const { return *m_backend; }
    const BackendStatus& status() const { return m_status; }
    const Quantiles& quantiles() const { return m_quantiles; }
    std::uint32_t size() const { return m_index ? m_index->size() : 0; }

    /// Starts over with the fleet's readings, and returns their quantiles.
    ReadingBuffer load(const Fleet& fleet, const Quantiles& quantiles);

    /// Calls `work` with the index. After a fault it calls it again with an index rebuilt from the fleet, so the fleet
    /// must not yet have kept what `work` applies. Every use of the GPU goes through here.
    auto use(const Fleet& fleet, const auto& work)
    {
        while (true) {
            try {
                if (!m_index) {
                    build(fleet);
                }
                return work(*m_index);
            } catch (const GpuError& error) {
                retreat(error);
            } catch (const PredictorNeedsAnotherTry&) {
                m_index.reset();
                m_onFault(m_status.info.onGpu);
            }
        }
    }

private:
    void build(const Fleet& fleet);
    void retreat(const GpuError& error);

    BackendTuning m_tuning;
    OnFault m_onFault;
    std::unique_ptr<Backend> m_backend;
    BackendStatus m_status;
    Quantiles m_quantiles = Quantiles::standard();
    std::optional<std::size_t> m_readingsAtOnce;
    /// The quantiles after the last build.
    ReadingBuffer m_built;
    std::unique_ptr<SortedIndex> m_index;
};

} // namespace tidemark
