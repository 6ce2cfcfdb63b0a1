#pragma once

#include <cstddef>

namespace tidemark {

/// Pieces of zeroed memory, with addresses around each that raise a signal when they are touched.
class FencedMemory {
public:
    /// The fences are narrower if there are not addresses enough. Throws PredictorError if the memory cannot be had.
    FencedMemory(std::size_t pieces, std::size_t bytesEach, std::size_t fenceBytes);
    FencedMemory(const FencedMemory&) = delete;
    FencedMemory& operator=(const FencedMemory&) = delete;
    ~FencedMemory();

    /// The end of a piece, where its upper fence begins.
    char* end(std::size_t piece) const { return m_start + (piece + 1) * (m_fenceBytes + m_bytesEach); }
    /// Whether the address is in a piece or a fence.
    bool contains(const void* address) const;
    void zero();

private:
    std::size_t size() const { return m_pieces * (m_fenceBytes + m_bytesEach) + m_fenceBytes; }
    bool map();

    std::size_t m_pieces;
    std::size_t m_bytesEach;
    std::size_t m_fenceBytes;
    char* m_start = nullptr;
};

} // namespace tidemark
