#pragma once

#include "engine/core/time.h"

#include <span>
#include <utility>

namespace tidemark {

/// Owns a file descriptor.
class Descriptor {
public:
    Descriptor() = default;
    /// Takes the result of a system call. If the call failed, throws a LinkError whose message starts with `failure`.
    Descriptor(int number, const char* failure);
    Descriptor(Descriptor&& other) noexcept : m_number(std::exchange(other.m_number, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept;
    ~Descriptor();

    int get() const { return m_number; }
    /// Gives up ownership.
    void release() { m_number = -1; }
    explicit operator bool() const { return m_number >= 0; }

private:
    int m_number = -1;
};

/// Returns whether the descriptor is readable, has failed or has ended within the timeout. Asio cannot do this for any
/// descriptor: it cannot wait for a regular file, and it would leave standard input non-blocking for other processes.
bool waitToRead(int descriptor, Duration timeout);

/// Returns the bytes that can be read now, which may be none, or nullopt at the end of the input. Throws LinkError.
std::optional<std::string_view> readSome(int descriptor, std::span<char> buffer);

} // namespace tidemark
