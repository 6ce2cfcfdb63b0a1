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

/// A radio's unsigned byte, whose zero lies between 127 and 128.
struct CentredByte {
    std::uint8_t stored;

    explicit operator double() const { return stored - 127.5; }
};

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

/// The type that holds every digit of such a number. Integers beyond 2^53 are rounded.
template <class Number>
using ReadingFor = std::conditional_t<sizeof(Number) <= 2 || std::is_same_v<Number, float>, float, double>;

template <class Number>
void decodeReal(const char* first, std::size_t stride, bool bigEndian, ReadingRoom room)
{
    const auto readings = room.as<ReadingFor<Number>>();
    for (std::size_t i = 0; i < readings.size(); ++i) {
        readings[i] = static_cast<ReadingFor<Number>>(load<Number>(first + i * stride * sizeof(Number), bigEndian));
    }
}

float narrowMagnitude(double real, double imaginary)
{
    return static_cast<float>(std::sqrt(real * real + imaginary * imaginary));
}

/// A magnitude is a float32 unless its parts need more.
double wideMagnitude(double real, double imaginary)
{
    const float rounded = narrowMagnitude(real, imaginary);
    const bool isEnough = std::isfinite(rounded) && fitsFloat(real) && fitsFloat(imaginary);
    return isEnough ? widened(rounded) : std::hypot(real, imaginary);
}

template <class Number>
void decodeComplex(const char* first, std::size_t stride, bool bigEndian, ReadingRoom room)
{
    const auto readings = room.as<ReadingFor<Number>>();
    for (std::size_t i = 0; i < readings.size(); ++i) {
        const char* const at = first + i * stride * 2 * sizeof(Number);
        const auto real = static_cast<double>(load<Number>(at, bigEndian));
        const auto imaginary = static_cast<double>(load<Number>(at + sizeof(Number), bigEndian));
        if constexpr (widthOf<ReadingFor<Number>> == Width::Wide) {
            readings[i] = wideMagnitude(real, imaginary);
        } else {
            readings[i] = narrowMagnitude(real, imaginary);
        }
    }
}

template <class Number>
constexpr SampleType realType(std::string_view name, std::string_view numpyName)
{
    return {name, numpyName, sizeof(Number), widthOf<ReadingFor<Number>>, decodeReal<Number>};
}

template <class Number>
constexpr SampleType complexType(std::string_view name, std::string_view numpyName)
{
    return {name, numpyName, 2 * sizeof(Number), widthOf<ReadingFor<Number>>, decodeComplex<Number>};
}

constexpr std::array types = {
    realType<float>("f32", "f4"),         realType<double>("f64", "f8"),         realType<qfloat16>("f16", "f2"),
    realType<std::int8_t>("i8", "i1"),    realType<std::int16_t>("i16", "i2"),   realType<std::int32_t>("i32", "i4"),
    realType<std::int64_t>("i64", "i8"),  realType<std::uint8_t>("u8", "u1"),    realType<std::uint16_t>("u16", "u2"),
    realType<std::uint32_t>("u32", "u4"), realType<std::uint64_t>("u64", "u8"),  complexType<CentredByte>("cu8", ""),
    complexType<std::int8_t>("ci8", ""),  complexType<std::int16_t>("ci16", ""), complexType<float>("cf32", "c8"),
    complexType<double>("cf64", "c16"),
};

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
