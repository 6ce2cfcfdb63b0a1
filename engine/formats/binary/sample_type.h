#pragma once

#include <span>
#include <string_view>

namespace tidemark {

/// A kind of binary number.
struct SampleType {
    /// As --raw takes it.
    std::string_view name;
    /// As NumPy writes it, without the byte order; empty if it has no such type.
    std::string_view numpyName;
    std::size_t bytes = 0;
    /// Fills `readings` from every `stride`th value. A complex one gives its magnitude.
    void (*decode)(const char* first, std::size_t stride, bool bigEndian, std::span<float> readings) = nullptr;
};

std::span<const SampleType> sampleTypes();
/// Throws std::invalid_argument.
const SampleType& sampleTypeNamed(std::string_view name);

} // namespace tidemark
