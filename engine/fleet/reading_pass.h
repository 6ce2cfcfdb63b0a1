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

/// A pass needs at least this many readings. It adds them up in as many lanes whatever the processor's vectors, so that
/// the sum has the same bits on all of them.
template <class Number>
inline constexpr std::size_t passLanes = 64 / sizeof(Number);

/// Copies the readings, with 0 for -0. The room is either apart from them or the same memory. The figures cover all
/// that is written, even if another process changes the readings meanwhile.
PassFigures<float> copyWithFigures(std::span<const float> readings, float* room);
PassFigures<double> copyWithFigures(std::span<const double> readings, double* room);

} // namespace tidemark
