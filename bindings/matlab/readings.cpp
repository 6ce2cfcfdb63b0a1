#include "readings.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>

namespace tidemark::mex {
namespace {

constexpr const char* fileError = "tidemark:file";

struct NumberClass {
    std::string_view name;
    std::size_t bytes;
    Converted (*convert)(const void* numbers, std::size_t count);
};

template <class Reading, class Number>
std::vector<Reading> convertedTo(const void* numbers, std::size_t count)
{
    std::vector<Reading> readings(count);
    for (std::size_t i = 0; i < count; ++i) {
        Number number{};
        std::memcpy(&number, static_cast<const char*>(numbers) + i * sizeof number, sizeof number);
        readings[i] = static_cast<Reading>(number);
    }
    return readings;
}

template <class Number>
constexpr NumberClass numberClass(std::string_view name)
{
    return {name, sizeof(Number), [](const void* numbers, std::size_t count) {
                if constexpr (std::numeric_limits<Number>::digits <= std::numeric_limits<float>::digits) {
                    return Converted{convertedTo<float, Number>(numbers, count), {}};
                } else {
                    return Converted{{}, convertedTo<double, Number>(numbers, count)};
                }
            }};
}

const NumberClass& classNamed(std::string_view name)
{
    static constexpr std::array classes = {numberClass<float>("single"),       numberClass<double>("double"),
                                           numberClass<std::int8_t>("int8"),   numberClass<std::uint8_t>("uint8"),
                                           numberClass<std::int16_t>("int16"), numberClass<std::uint16_t>("uint16"),
                                           numberClass<std::int32_t>("int32"), numberClass<std::uint32_t>("uint32"),
                                           numberClass<std::int64_t>("int64"), numberClass<std::uint64_t>("uint64")};
    const auto* const found = std::ranges::find(classes, name, &NumberClass::name);
    if (found == classes.end()) {
        throw std::invalid_argument("'" + std::string(name) +
                                    "' is not single, double, or an integer class such as int16");
    }
    return *found;
}

} // namespace

Index::Numbers readingsOf(const mxArray* argument, Converted& room)
{
    checkVector(argument, "the readings");
    const std::size_t count = mxGetNumberOfElements(argument);
    if (count > Index::readingLimit) {
        throw std::invalid_argument("there are " + std::to_string(count) + " readings; the limit is " +
                                    std::to_string(Index::readingLimit));
    }
    if (mxIsSingle(argument)) {
        return std::span(static_cast<const float*>(mxGetData(argument)), count);
    }
    if (mxIsDouble(argument)) {
        return std::span(static_cast<const double*>(mxGetData(argument)), count);
    }
    room = classNamed(mxGetClassName(argument)).convert(mxGetData(argument), count);
    return room.view();
}

Converted readFromFile(const std::string& path, std::uint64_t offset, std::size_t count, const std::string& className)
{
    const NumberClass& numbers = classNamed(className);
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error) {
        throw Error(fileError, "cannot read " + path + ": " + error.message());
    }
    std::vector<char> bytes(count * numbers.bytes);
    if (offset + bytes.size() > size) {
        throw Error(fileError, path + " has " + std::to_string(size) + " bytes, and these readings end at byte " +
                                   std::to_string(offset + bytes.size()));
    }
    std::ifstream file(path, std::ios::binary);
    if (!file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes))) {
        throw Error(fileError, "cannot read " + path + ": " + std::generic_category().message(errno));
    }
    return numbers.convert(bytes.data(), count);
}

bool changesAsSingle(double reading)
{
    // A single holds every whole number up to 2^24, and no integer class goes beyond 2^64.
    return std::abs(reading) > 0x1p24 && std::abs(reading) <= 0x1p64 && static_cast<float>(reading) != reading;
}

} // namespace tidemark::mex
