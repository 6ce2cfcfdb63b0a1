#pragma once

#include <stdexcept>

namespace tidemark {

/// A saved analysis state is cut off, or holds values that no state can have.
class DamagedState : public std::runtime_error {
public:
    DamagedState() : std::runtime_error("the saved state of the forecast and the checks is damaged") {}
};

} // namespace tidemark
