#pragma once

#include <cstddef>
#include <span>

namespace tidemark {

template <class Number>
struct PassFigures {
    Number low = 0;
    Number high = 0;
    /// If it is not finite, a reading may not be either, and the other figures mean nothing.
    Number sum = 0;
};

/// A cache line of readings. A pass adds them up in as many lanes whatever the processor's vectors, so that the sum has
/// the same bits on all of them.
template <class Number>
inline constexpr std::size_t passLanes = 64 / sizeof(Number);

/// Writing past the caches saves reading each line first. The room must then start at a cache line, its last line is
/// overwritten to the end, and other threads may read it only after finishStreaming().
enum class Writes { Cached, Streamed };

/// Copies the readings, with 0 for -0. The room is either apart from them or the same memory. Each reading is read
/// once, so the figures are those of the copy even if another process changes the readings meanwhile.
PassFigures<float> copyWithFigures(std::span<const float> readings, float* room, Writes writes);
PassFigures<double> copyWithFigures(std::span<const double> readings, double* room, Writes writes);
void finishStreaming();

} // namespace tidemark
