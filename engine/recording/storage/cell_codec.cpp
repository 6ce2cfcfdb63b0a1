#include "engine/recording/storage/cell_codec.h"

#include <algorithm>
#include <array>
#include <bit>
#include <zstd.h>

namespace tidemark {
namespace {

enum class CellTag : std::uint8_t { Integer = 1, Real = 2, Text = 3, Array = 4, Zstd = 5, ZstdPlanes = 6 };

/// A longer array is stored plain, so that a short row cannot make a reader take any amount of memory.
constexpr std::size_t mostCompressedArrayBytes = std::size_t{64} << 20;

template <class Value>
void appendValue(std::vector<std::byte>& bytes, Value value)
{
    bytes.resize(bytes.size() + sizeof(value));
    std::memcpy(&bytes[bytes.size() - sizeof(value)], &value, sizeof(value));
}

void appendSized(std::vector<std::byte>& bytes, StoredBytes content)
{
    appendValue(bytes, static_cast<std::uint32_t>(content.size()));
    bytes.insert(bytes.end(), content.begin(), content.end());
}

StoredBytes takeBytes(StoredBytes& rest, std::size_t size)
{
    if (size > rest.size()) {
        throwDamaged("a cell is longer than its row");
    }
    const StoredBytes taken = rest.first(size);
    rest = rest.subspan(size);
    return taken;
}

template <class Value>
Value takeValue(StoredBytes& rest)
{
    std::array<std::byte, sizeof(Value)> bytes = {};
    std::ranges::copy(takeBytes(rest, bytes.size()), bytes.begin());
    return std::bit_cast<Value>(bytes);
}

StoredBytes takeSized(StoredBytes& rest)
{
    return takeBytes(rest, takeValue<std::uint32_t>(rest));
}

void transposeBytes(StoredBytes matrix, std::size_t rows, std::vector<std::byte>& transposed)
{
    transposed.resize(matrix.size());
    const std::byte* const from = matrix.data();
    std::byte* const to = transposed.data();
    const std::size_t columns = matrix.size() / rows;
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t column = 0; column < columns; ++column) {
            to[column * rows + row] = from[row * columns + column];
        }
    }
}

} // namespace

CellEncoder::CellEncoder() : m_zstd(ZSTD_createCCtx(), ZSTD_freeCCtx)
{
    if (!m_zstd) {
        throw std::bad_alloc();
    }
}

CellEncoder& CellEncoder::clear()
{
    m_bytes.clear();
    return *this;
}

CellEncoder& CellEncoder::integer(std::int64_t value)
{
    appendValue(m_bytes, CellTag::Integer);
    appendValue(m_bytes, value);
    return *this;
}

CellEncoder& CellEncoder::real(double value)
{
    appendValue(m_bytes, CellTag::Real);
    appendValue(m_bytes, value);
    return *this;
}

CellEncoder& CellEncoder::text(std::string_view value)
{
    appendValue(m_bytes, CellTag::Text);
    appendSized(m_bytes, std::as_bytes(std::span(value)));
    return *this;
}

bool CellEncoder::compress(StoredBytes bytes)
{
    m_compressed.resize(bytes.size() * 4 / 5); // zstd fails if the result does not fit.
    const std::size_t size =
        ZSTD_compressCCtx(m_zstd.get(), m_compressed.data(), m_compressed.size(), bytes.data(), bytes.size(), 1);
    m_compressed.resize(ZSTD_isError(size) != 0 ? 0 : size);
    return !m_compressed.empty();
}

CellEncoder& CellEncoder::addArray(StoredBytes bytes, std::size_t width, Packing packing)
{
    constexpr std::size_t shortestCompressed = 32;
    // Random readings take longer to compress than to write, and hardly shrink. A sample tells that cheaply.
    constexpr std::size_t sampleBytes = 8192;
    const bool fits = bytes.size() >= shortestCompressed && bytes.size() <= mostCompressedArrayBytes;
    CellTag tag = CellTag::Array;
    if (fits && packing == Packing::CompressedByPlanes) {
        transposeBytes(bytes, bytes.size() / width, m_planes);
        tag = compress(m_planes) ? CellTag::ZstdPlanes : tag;
    } else if (fits && packing == Packing::Compressed &&
               (bytes.size() < 2 * sampleBytes || compress(bytes.last(sampleBytes)))) {
        tag = compress(bytes) ? CellTag::Zstd : tag;
    }
    appendValue(m_bytes, tag);
    appendValue(m_bytes, static_cast<std::uint8_t>(width));
    appendSized(m_bytes, tag == CellTag::Array ? bytes : m_compressed);
    return *this;
}

CellDecoder::CellDecoder() : m_zstd(ZSTD_createDCtx(), ZSTD_freeDCtx)
{
    if (!m_zstd) {
        throw std::bad_alloc();
    }
}

StoredRow CellDecoder::decode(StoredBytes bytes)
{
    constexpr std::size_t mostCells = 32;
    m_cells.clear();
    m_arrays.clear();
    while (!bytes.empty() && m_cells.size() < mostCells) {
        m_cells.push_back(takeCell(bytes));
    }
    return StoredRow(m_cells);
}

StoredCell CellDecoder::takeCell(StoredBytes& rest)
{
    switch (const auto tag = takeValue<CellTag>(rest)) {
    case CellTag::Integer:
        return takeValue<std::int64_t>(rest);
    case CellTag::Real:
        return takeValue<double>(rest);
    case CellTag::Text: {
        const StoredBytes text = takeSized(rest);
        return std::string_view(reinterpret_cast<const char*>(text.data()), text.size());
    }
    case CellTag::Array:
    case CellTag::Zstd:
    case CellTag::ZstdPlanes: {
        const auto width = takeValue<std::uint8_t>(rest);
        const StoredBytes content = tag == CellTag::Array ? takeSized(rest) : decompress(takeSized(rest));
        return tag == CellTag::ZstdPlanes ? joinPlanes(content, width) : content;
    }
    }
    throwDamaged("a cell is of an unknown type");
}

StoredBytes CellDecoder::decompress(StoredBytes frame)
{
    const std::uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (size > mostCompressedArrayBytes) { // So are zstd's values for an error.
        throwDamaged("a compressed cell is too long");
    }
    std::vector<std::byte>& array = m_arrays.emplace_back(size);
    if (ZSTD_decompressDCtx(m_zstd.get(), array.data(), array.size(), frame.data(), frame.size()) != size) {
        throwDamaged("a cell cannot be decompressed");
    }
    return array;
}

StoredBytes CellDecoder::joinPlanes(StoredBytes planes, std::size_t width)
{
    if (width == 0) {
        throwDamaged("an array's elements have no width");
    }
    transposeBytes(planes, width, m_arrays.emplace_back());
    return m_arrays.back();
}

} // namespace tidemark
