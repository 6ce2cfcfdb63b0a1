#pragma once

#include "engine/core/time.h"

#include <span>
#include <utility>

namespace tidemark {

/// Owns a file descriptor.
class Descriptor {
public:
    Descriptor() = default;
    /// Takes what a system call has returned. If that is an error, throws LinkError with `failure` in front.
    Descriptor(int number, const char* failure);
    Descriptor(Descriptor&& other) noexcept : m_number(std::exchange(other.m_number, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept;
    ~Descriptor();

    int get() const { return m_number; }
    explicit operator bool() const { return m_number >= 0; }

private:
    int m_number = -1;
};

/// Whether it is ready by then, or has failed or ended.
bool waitToRead(int descriptor, Duration patience);
bool waitToWrite(int descriptor, Duration patience);

/// What can be read now, which may be no bytes; nothing at the end. Throws LinkError.
std::optional<std::string_view> readSome(int descriptor, std::span<char> buffer);

} // namespace tidemark
