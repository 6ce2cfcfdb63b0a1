#include "engine/doctor/round_trip_data.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <system_error>

namespace tidemark {

RoundTripData::RoundTripData(const std::string& path) : m_name(path.empty() ? "a pattern" : path)
{
    if (path.empty()) {
        return;
    }
    std::error_code error;
    if (!std::filesystem::is_regular_file(path, error)) {
        throw std::runtime_error(path + ": " + (error ? error.message() : "it is not a regular file"));
    }
    m_file.open(path, std::ios::binary);
    if (!m_file) {
        throw std::system_error(errno, std::generic_category(), path);
    }
    if (m_file.peek() == std::ifstream::traits_type::eof()) {
        throw std::runtime_error(path + " is empty, so its round trip would show nothing");
    }
}

std::size_t RoundTripData::read(std::span<char> room)
{
    if (m_file.is_open()) {
        if (m_file.read(room.data(), std::ssize(room)).bad()) {
            throw std::system_error(errno, std::generic_category(), m_name);
        }
        return m_file.gcount();
    }
    const std::size_t bytes = std::min(room.size(), m_patternLeft);
    for (std::size_t at = 0; at < bytes; at += sizeof(std::uint64_t)) {
        const std::uint64_t word = m_random();
        std::memcpy(&room[at], &word, std::min(sizeof word, bytes - at));
    }
    m_patternLeft -= bytes;
    return bytes;
}

} // namespace tidemark
