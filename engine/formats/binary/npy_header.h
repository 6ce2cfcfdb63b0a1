#pragma once

#include "engine/formats/binary/sample_type.h"

#include <cstdint>
#include <vector>

namespace tidemark {

inline constexpr std::string_view npyStart = "\x93NUMPY";

/// The start of a file in NumPy's format, versions 1 to 3.
struct NpyHeader {
    /// The longest header that is read.
    static constexpr std::size_t mostBytes = 4096;

    /// Throws InputError unless the header describes numbers in one or two dimensions.
    explicit NpyHeader(std::string_view start);

    std::size_t bytes = 0;
    const SampleType* type = nullptr;
    bool bigEndian = false;
    bool columnsFirst = false;
    std::vector<std::uint64_t> shape;
};

} // namespace tidemark
