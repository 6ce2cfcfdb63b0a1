#pragma once

#include <stdexcept>

namespace tidemark {

/// An input that is wrongly written, as opposed to one that cannot be read.
class UsageError : public std::invalid_argument {
public:
    using std::invalid_argument::invalid_argument;
};

} // namespace tidemark
