#pragma once

#include <exception>
#include <new>
#include <string>

namespace tidemark {

/// Runs `work`, and returns what it throws, or null.
std::exception_ptr faultIn(const auto& work)
{
    try {
        work();
        return nullptr;
    } catch (...) {
        return std::current_exception();
    }
}

/// A text for the user, which is never empty.
inline std::string causeOf(const std::exception_ptr& fault)
{
    const char* const unknown = "an unknown error";
    try {
        std::rethrow_exception(fault);
    } catch (const std::bad_alloc&) {
        return "out of memory";
    } catch (const std::exception& error) {
        return *error.what() != '\0' ? error.what() : unknown;
    } catch (...) {
        return unknown;
    }
}

} // namespace tidemark
