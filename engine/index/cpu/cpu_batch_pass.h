#pragma once

#include "engine/index/cpu/pass_walk.h"
#include "engine/index/cpu/workers.h"
#include "engine/index/pass_plan.h"

#include <vector>

namespace tidemark {

/// Answers every update of a pass in one walk over the index (the held keys) merged with the pass's readings (the fresh
/// keys). To use several threads, the merged array is cut into equal parts. Counting the live readings in each part
/// first gives every later part its starting ranks.
template <class Key>
class CpuBatchPass {
public:
    /// The cost of the walk, in the unit that Workers defines.
    static std::size_t cost(std::size_t held, std::size_t fresh, std::size_t answers);

    explicit CpuBatchPass(const Quantiles& quantiles, Workers workers = Workers(1));

    void setQuantiles(const Quantiles& quantiles);

    /// `held` and `fresh` are sorted and each followed by the end key. `out` has room for the keys that survive.
    void run(const IndexWork& work, std::size_t stations, const Key* held, std::span<const Key> fresh, Key* out);

private:
    struct Part {
        std::span<const Key> held;
        std::span<const Key> fresh;
        /// For each update, how many readings are alive in this part and all earlier ones. Unused in the last part.
        std::array<std::uint32_t, maxPassUpdates + 1> aliveToEnd{};
    };

    void noteDeaths(const IndexWork& work, std::size_t stations);
    static void cut(std::span<Part> parts, std::span<const Key> held, std::span<const Key> fresh);
    void countAlive(Part& part, std::size_t updates) const;

    Workers m_workers;
    PassPlan m_plan;
    PassTables m_tables;
    std::vector<Part> m_parts;
};

} // namespace tidemark
