#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace tidemark {

/// A peer that cannot be reached now, and may be later. The message is the cause alone.
class LinkError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A peer that is there, and will not take what it was sent.
class Refused : public LinkError {
public:
    using LinkError::LinkError;
};

/// Leaves a wait because a stop has been asked for.
class Stopped : public std::exception {};

inline LinkError systemError(const std::string& what, int number = errno)
{
    return LinkError{what + ": " + std::generic_category().message(number)};
}

} // namespace tidemark
