#include "engine/sources/files/npy_arrays.h"

#include "engine/core/input_error.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

std::string headerBytesAt(RawBytes& bytes, std::uint64_t at)
{
    std::string start(NpyHeader::mostBytes, '\0');
    start.resize(bytes.read(at, start, [] { return false; }));
    return start;
}

/// Returns where the array ends, if its numbers start at `at`.
std::uint64_t endOfArray(const NpyHeader& header, std::uint64_t at, const RawBytes& bytes)
{
    const std::uint64_t columns = header.shape.size() == 2 ? header.shape.back() : 1;
    if (columns > 0 && header.shape.front() > (bytes.size().value_or(at) - at) / header.type->bytes / columns) {
        throw InputError("the .npy file is cut short: its header describes more than it holds");
    }
    return at + header.shape.front() * columns * header.type->bytes;
}

bool continues(const NpyHeader& first, const NpyHeader& next)
{
    const bool byColumns = first.shape.size() == 2 && (first.columnsFirst || next.columnsFirst);
    return first.type == next.type && first.bigEndian == next.bigEndian && !byColumns &&
           std::ranges::equal(std::span(first.shape).subspan(1), std::span(next.shape).subspan(1));
}

} // namespace

NpyArrays::NpyArrays(RawBytes& bytes) : header(headerBytesAt(bytes, 0))
{
    std::uint64_t end = endOfArray(header, header.bytes, bytes);
    std::string last;
    std::optional<NpyHeader> next;
    for (std::uint64_t number = 2;; ++number) {
        const std::string start = headerBytesAt(bytes, end);
        if (!start.starts_with(npyStart)) {
            break;
        }
        if (!next || !start.starts_with(last)) { // Parsing is slow, and most headers are the same.
            last = start.substr(0, next.emplace(start).bytes);
        }
        if (!continues(header, *next)) {
            throw InputError(
                fmt::format("the .npy file holds several arrays, and number {} differs from the first in "
                            "its type or columns, or is in Fortran's order; save each in a file of its own",
                            number));
        }
        bytes.leaveOut(end, next->bytes);
        end = endOfArray(*next, end, bytes);
        header.shape.front() += next->shape.front();
    }
    spareBytes = bytes.size().value_or(end) - end;
}

} // namespace tidemark
