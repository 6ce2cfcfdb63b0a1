#pragma once

#include <stdexcept>

namespace tidemark {

/// A mistake in an option or a URL, as opposed to an input that cannot be read.
class UsageError : public std::invalid_argument {
public:
    using std::invalid_argument::invalid_argument;
};

} // namespace tidemark
