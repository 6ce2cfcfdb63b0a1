#pragma once

#include "engine/formats/binary/npy_header.h"
#include "engine/sources/files/raw_bytes.h"

namespace tidemark {

/// The arrays of a .npy file, as one. numpy.save on an open file appends an array with a header of its own.
struct NpyArrays {
    /// Makes `bytes` leave out the later headers. Throws InputError if an array is cut short, or has another type or
    /// another number of columns than the first.
    explicit NpyArrays(RawBytes& bytes);

    /// The first array's, but with the rows of all.
    NpyHeader header;
    /// What follows the last array.
    std::uint64_t spareBytes = 0;
};

} // namespace tidemark
