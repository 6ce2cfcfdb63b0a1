#include "engine/bench/floors.h"

#include "engine/bench/gpu_floors.h"
#include "engine/bench/median_time.h"

#include <algorithm>

namespace tidemark {

Floors measureFloors([[maybe_unused]] const Backend& backend)
{
    constexpr std::size_t bytes = std::size_t{128} << 20;
    std::vector<char> halves(2 * bytes);
    Floors floors;
    floors.hostCopyBytesPerSecond = bytes / medianSeconds(5, [&] { std::copy_n(&halves[0], bytes, &halves[bytes]); });
#ifdef TIDEMARK_HAS_CUDA
    if (backend.info().onGpu) {
        floors.gpu = measureGpuFloors();
    }
#endif
    return floors;
}

} // namespace tidemark
