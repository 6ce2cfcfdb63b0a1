#pragma once

#include "engine/analysis/predictor/predictor_kernel.h"
#include "engine/index/backend_status.h"
#include "engine/pipeline/channels/channels.h"
#include "engine/pipeline/channels/index_set.h"

#include <functional>

namespace tidemark {

/// The channels' indexes, which outlive their GPU. After a fault they are made anew from the fleets: on the GPU with
/// smaller batches if memory ran out and that may help, and otherwise on the CPU.
class DurableIndex {
public:
    /// Called after an index has been given up and before the fleet is read, with whether the next one is on the GPU.
    using OnFault = std::function<void(bool stillOnGpu)>;

    /// Throws GpuError as openBackend does. It holds no index until load().
    DurableIndex(BackendChoice choice, BackendTuning tuning, const Channels& channels, OnFault onFault);

    const Backend& backend() const { return *m_backend; }
    const BackendStatus& status() const { return m_status; }
    const Quantiles& quantiles() const { return m_quantiles; }

    /// Starts over with the fleets' readings, and returns their quantiles by channel.
    std::vector<ReadingBuffer> load(const Quantiles& quantiles);

    /// Calls `work` with the IndexSet. After a fault it calls it again with one rebuilt from the fleets, so those must
    /// not yet have kept what `work` applies. Every use of the GPU goes through here.
    auto use(const auto& work)
    {
        while (true) {
            try {
                if (!m_index) {
                    build();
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
    void build();
    void retreat(const GpuError& error);

    const Channels& m_channels;
    BackendTuning m_tuning;
    OnFault m_onFault;
    std::unique_ptr<Backend> m_backend;
    BackendStatus m_status;
    Quantiles m_quantiles = Quantiles::standard();
    std::optional<std::size_t> m_readingsAtOnce;
    /// The quantiles after the last build.
    std::vector<ReadingBuffer> m_built;
    std::unique_ptr<IndexSet> m_index;
};

} // namespace tidemark
