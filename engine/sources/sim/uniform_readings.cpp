#include "engine/sources/sim/uniform_readings.h"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/sources/sim/uniform_readings.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tidemark::HWY_NAMESPACE {

/// The compiler vectorises the loop for each instruction set. The baseline of x86-64 has no 32-bit vector product.
void hashPositions(float* readings, std::size_t size, std::uint64_t seed)
{
    auto position = static_cast<std::uint32_t>(seed);
    const auto salt = static_cast<std::uint32_t>(seed >> 32);
    for (std::size_t i = 0; i < size; ++i, position += 0x9e3779b9U) {
        std::uint32_t mixed = position ^ salt;
        mixed = (mixed ^ mixed >> 16) * 0x85ebca6bU;
        mixed = (mixed ^ mixed >> 13) * 0xc2b2ae35U;
        readings[i] = static_cast<float>(static_cast<std::int32_t>(mixed >> 8)) * (100 * 0x1p-24F);
    }
}

} // namespace tidemark::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tidemark {

HWY_EXPORT(hashPositions);

void fillUniformly(std::span<float> readings, std::uint64_t seed)
{
    HWY_DYNAMIC_DISPATCH(hashPositions)(readings.data(), readings.size(), seed);
}

} // namespace tidemark
#endif
