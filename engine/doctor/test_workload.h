#pragma once

#include <cstddef>
#include <fstream>
#include <random>
#include <span>
#include <string>

namespace tidemark {

/// The bytes that make the round trip, in pieces, so that a file may be larger than any memory.
class TestWorkload {
public:
    /// A pattern if the path is empty. Throws std::runtime_error unless it is a readable file with something in it.
    explicit TestWorkload(const std::string& path);

    /// The path, or "a pattern".
    const std::string& name() const { return m_name; }
    /// Fills the start of `room`, and returns how much of it; 0 at the end. Throws std::runtime_error.
    std::size_t read(std::span<char> room);

private:
    std::string m_name;
    std::ifstream m_file;
    /// No round number, so that the last piece is short and of odd length.
    std::size_t m_patternLeft = 100'000'007;
    std::mt19937_64 m_random;
};

} // namespace tidemark
