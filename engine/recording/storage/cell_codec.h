#pragma once

#include "engine/recording/storage/stored_row.h"

#include <deque>
#include <memory>

struct ZSTD_CCtx_s; // NOLINT(readability-identifier-naming): zstd's
struct ZSTD_DCtx_s; // NOLINT(readability-identifier-naming): zstd's

namespace tidemark {

/// How to store an array. It is stored plain whenever compression would save little.
enum class Packing {
    Plain,
    /// For elements that recur, as readings do.
    Compressed,
    /// For integers that are small or close together: the elements' first bytes, then their second bytes, and so on.
    CompressedByPlanes,
};

/// Puts a row's cells into bytes, for format 3.
class CellEncoder {
public:
    CellEncoder();

    /// Starts a new row.
    CellEncoder& clear();
    CellEncoder& integer(std::int64_t value);
    CellEncoder& count(std::uint64_t value) { return integer(static_cast<std::int64_t>(value)); }
    CellEncoder& real(double value);
    /// Text is never compressed, so that it can be found in the file.
    CellEncoder& text(std::string_view value);

    template <class Array>
    CellEncoder& array(const Array& elements, Packing packing)
    {
        return addArray(std::as_bytes(std::span(elements)), sizeof(elements[0]), packing);
    }

    StoredBytes bytes() const { return m_bytes; }

private:
    CellEncoder& addArray(StoredBytes bytes, std::size_t width, Packing packing);
    /// Leaves the result in m_compressed, and returns whether it is enough shorter to be worth it.
    bool compress(StoredBytes bytes);

    std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> m_zstd;
    std::vector<std::byte> m_bytes;
    std::vector<std::byte> m_planes;
    std::vector<std::byte> m_compressed;
};

/// Reads what CellEncoder wrote.
class CellDecoder {
public:
    CellDecoder();

    /// The row is valid while the bytes are, until the next call. Throws DatabaseError.
    StoredRow decode(StoredBytes bytes);

private:
    StoredCell takeCell(StoredBytes& rest);
    StoredBytes decompress(StoredBytes frame);
    StoredBytes joinPlanes(StoredBytes planes, std::size_t width);

    std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> m_zstd;
    std::vector<StoredCell> m_cells;
    std::deque<std::vector<std::byte>> m_arrays;
};

} // namespace tidemark
