#pragma once

#include <cstddef>
#include <fstream>
#include <random>
#include <span>
#include <string>

namespace tidemark {

/// The bytes that are sent to the GPU and back. They are read in pieces, so a file may be larger than the memory.
class RoundTripData {
public:
    /// An empty path gives a pattern. Any other must be a readable, non-empty file, or this throws std::runtime_error.
    explicit RoundTripData(const std::string& path);

    /// The path, or "a pattern".
    const std::string& name() const { return m_name; }
    /// Fills the start of `room`, and returns the number of bytes, or 0 at the end. Throws std::runtime_error.
    std::size_t read(std::span<char> room);

private:
    std::string m_name;
    std::ifstream m_file;
    /// Not a round number, so that the last piece is short and of odd length.
    std::size_t m_patternLeft = 100'000'007;
    std::mt19937_64 m_random;
};

} // namespace tidemark
