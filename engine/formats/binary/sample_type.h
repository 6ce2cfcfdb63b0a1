#pragma once

#include "engine/core/readings.h"

#include <span>
#include <string_view>

namespace tidemark {

/// A kind of binary number.
struct SampleType {
    /// The name that --raw takes.
    std::string_view name;
    /// NumPy's name, without the byte order; empty if NumPy has no such type.
    std::string_view numpyName;
    std::size_t bytes = 0;
    /// Wide if some of its values need float64.
    Width width = Width::Narrow;
    /// Fills `readings`, which have that width, from every `stride`th value. A complex value gives its magnitude.
    void (*decode)(const char* first, std::size_t stride, bool bigEndian, ReadingRoom readings) = nullptr;
};

std::span<const SampleType> sampleTypes();
/// Throws std::invalid_argument.
const SampleType& sampleTypeNamed(std::string_view name);

} // namespace tidemark
