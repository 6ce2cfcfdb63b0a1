#pragma once

#include <cstdint>
#include <span>

namespace tidemark {

/// Each reading is a hash of the seed and its position, from 0 to 100. They are the same on every processor.
void fillUniformly(std::span<float> readings, std::uint64_t seed);

} // namespace tidemark
