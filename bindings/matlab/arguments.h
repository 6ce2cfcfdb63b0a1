#pragma once

#include <mex.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace tidemark::mex {

/// Becomes an error of the interpreter, with this identifier.
class Error : public std::runtime_error {
public:
    Error(const char* identifier, const std::string& message) : std::runtime_error(message), m_identifier(identifier) {}

    const char* identifier() const { return m_identifier; }

private:
    const char* m_identifier;
};

// Each function throws std::invalid_argument, with a message that calls the argument `name`.

/// Accepts a real, non-sparse row or column of numbers, or an empty array.
void checkVector(const mxArray* argument, const std::string& name);
std::string textOf(const mxArray* argument, const std::string& name);
std::uint64_t wholeNumberOf(const mxArray* argument, const std::string& name, std::uint64_t least, std::uint64_t most);
std::vector<double> doublesOf(const mxArray* argument, const std::string& name);

} // namespace tidemark::mex
