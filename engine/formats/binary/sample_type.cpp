#include "engine/formats/binary/sample_type.h"

#include "engine/core/text.h"

#include <QFloat16>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <ranges>
#include <stdexcept>

namespace tidemark {
namespace {

template <class Number>
Number load(const char* at, bool bigEndian)
{
    std::array<char, sizeof(Number)> bytes{};
    std::memcpy(bytes.data(), at, bytes.size());
    if (bigEndian != (std::endian::native == std::endian::big)) {
        std::ranges::reverse(bytes);
    }
    return std::bit_cast<Number>(bytes);
}

template <class Number>
void decodeReal(const char* first, std::size_t stride, bool bigEndian, std::span<float> readings)
{
    for (std::size_t i = 0; i < readings.size(); ++i) {
        readings[i] = static_cast<float>(load<Number>(first + i * stride * sizeof(Number), bigEndian));
    }
}

template <class Number>
void decodeComplex(const char* first, std::size_t stride, bool bigEndian, std::span<float> readings)
{
    for (std::size_t i = 0; i < readings.size(); ++i) {
        const char* const at = first + i * stride * 2 * sizeof(Number);
        const auto real = static_cast<double>(load<Number>(at, bigEndian));
        const auto imaginary = static_cast<double>(load<Number>(at + sizeof(Number), bigEndian));
        readings[i] = static_cast<float>(std::sqrt(real * real + imaginary * imaginary));
    }
}

constexpr auto types = std::to_array<SampleType>({{"f32", "f4", 4, decodeReal<float>},
                                                  {"f64", "f8", 8, decodeReal<double>},
                                                  {"f16", "f2", 2, decodeReal<qfloat16>},
                                                  {"i8", "i1", 1, decodeReal<std::int8_t>},
                                                  {"i16", "i2", 2, decodeReal<std::int16_t>},
                                                  {"i32", "i4", 4, decodeReal<std::int32_t>},
                                                  {"i64", "i8", 8, decodeReal<std::int64_t>},
                                                  {"u8", "u1", 1, decodeReal<std::uint8_t>},
                                                  {"u16", "u2", 2, decodeReal<std::uint16_t>},
                                                  {"u32", "u4", 4, decodeReal<std::uint32_t>},
                                                  {"u64", "u8", 8, decodeReal<std::uint64_t>},
                                                  {"ci16", "", 4, decodeComplex<std::int16_t>},
                                                  {"cf32", "c8", 8, decodeComplex<float>},
                                                  {"cf64", "c16", 16, decodeComplex<double>}});

} // namespace

std::span<const SampleType> sampleTypes()
{
    return types;
}

const SampleType& sampleTypeNamed(std::string_view name)
{
    const auto* const found =
        std::ranges::find_if(types, [&](const SampleType& type) { return sameName(type.name, trimmed(name)); });
    if (found == types.end()) {
        throw std::invalid_argument(fmt::format("{} is not one of {}", inQuotes(name),
                                                fmt::join(std::views::transform(types, &SampleType::name), ", ")));
    }
    return *found;
}

} // namespace tidemark
