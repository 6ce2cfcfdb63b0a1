#pragma once

#include <cerrno>
#include <chrono>
#include <stdexcept>
#include <string>
#include <system_error>

namespace tidemark {

/// A peer cannot be reached now, but may be later. The message gives only the cause; the catcher adds the peer's name.
class LinkError : public std::runtime_error {
public:
    explicit LinkError(const std::string& cause, std::chrono::nanoseconds retryAfter = {})
        : std::runtime_error(cause), m_retryAfter(retryAfter)
    {
    }

    /// How long the peer has asked to be left alone. Zero if it has not.
    std::chrono::nanoseconds retryAfter() const { return m_retryAfter; }

private:
    std::chrono::nanoseconds m_retryAfter;
};

/// A peer was reached, but has rejected the request.
class Refused : public LinkError {
public:
    using LinkError::LinkError;
};

/// Thrown out of a wait when a stop has been requested.
class Stopped : public std::exception {};

inline LinkError systemError(const std::string& what, int number = errno)
{
    return LinkError{what + ": " + std::generic_category().message(number)};
}

} // namespace tidemark
