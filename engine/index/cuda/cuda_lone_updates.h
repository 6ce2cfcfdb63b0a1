#pragma once

#include "device_state.h"
#include "lone_kernel.h"

namespace tidemark {

/// Applies a few short updates with one launch each, and collects their answers from pinned memory.
class CudaLoneUpdates {
public:
    CudaLoneUpdates(DeviceState& state, const Quantiles& quantiles);

    /// Whether this path can take the work, and sooner than a batch pass would.
    static bool suits(const IndexWork& work);
    TransferShares run(const IndexWork& work);

private:
    void launch(const IndexWork& work, std::size_t which);
    float await(Answer& answer) const;

    DeviceState& m_state;
    Quantiles m_quantiles;
    Pinned<Answer> m_answers;
};

} // namespace tidemark
