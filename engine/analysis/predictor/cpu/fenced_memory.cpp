#include "engine/analysis/predictor/cpu/fenced_memory.h"

#include "engine/analysis/predictor/predictor_compiler.h"

#include <fmt/format.h>

#include <sys/mman.h>

namespace tidemark {
namespace {

/// A multiple of any processor's page size.
constexpr std::size_t largestPage = 64 << 10;

} // namespace

FencedMemory::FencedMemory(std::size_t pieces, std::size_t bytesEach, std::size_t fenceBytes)
    : m_pieces(pieces), m_bytesEach((bytesEach / largestPage + 1) * largestPage), m_fenceBytes(fenceBytes)
{
    if (!map()) {
        m_fenceBytes = largestPage;
        if (!map()) {
            throw PredictorError(fmt::format("the {} bytes that it needs do not fit in memory", pieces * bytesEach));
        }
    }
}

FencedMemory::~FencedMemory()
{
    munmap(m_start, size());
}

bool FencedMemory::map()
{
    void* const start = mmap(nullptr, size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) {
        return false;
    }
    m_start = static_cast<char*>(start);
    for (std::size_t piece = 0; piece < m_pieces; ++piece) {
        if (mprotect(end(piece) - m_bytesEach, m_bytesEach, PROT_READ | PROT_WRITE) != 0) {
            munmap(m_start, size());
            return false;
        }
    }
    return true;
}

bool FencedMemory::contains(const void* address) const
{
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(m_start) < size();
}

void FencedMemory::zero() // NOLINT(readability-make-member-function-const): it changes the memory
{
    for (std::size_t piece = 0; piece < m_pieces; ++piece) {
        madvise(end(piece) - m_bytesEach, m_bytesEach, MADV_DONTNEED);
    }
}

} // namespace tidemark
