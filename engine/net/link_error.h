#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace tidemark {

/// A peer cannot be reached now, but may be later. The message gives only the cause; the catcher adds the peer's name.
class LinkError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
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
