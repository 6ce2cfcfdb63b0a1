#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <string>

namespace tidemark {

struct alignas(128) BusyCount {
    const char* name;
    double us, most;
    long calls, items, slow;
};
inline BusyCount busyCounts[32];
inline std::size_t trialValue(const char* name, std::size_t usual)
{
    const char* t = std::getenv(name);
    return t ? std::strtoul(t, nullptr, 10) : usual;
}
struct Busy {
    int at;
    const char* name;
    std::size_t items = 0;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
    ~Busy()
    {
        const double us = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
        BusyCount& c = busyCounts[at];
        c.name = name;
        c.us += us;
        c.most = us > c.most ? us : c.most;
        ++c.calls;
        c.items += static_cast<long>(items);
        c.slow += us > 250;
    }
};
inline void printBusy()
{
    for (BusyCount& c : busyCounts) {
        if (c.calls > 0 && std::getenv("TM_BUSY")) {
            std::fprintf(stderr,
                         "  %-8s %7.0f ms %7ld calls %7.1f us/call %6.0f ns/item max %6.0f slow %ld items %ld\n",
                         c.name, c.us / 1e3, c.calls, c.us / double(c.calls),
                         c.items ? c.us * 1e3 / double(c.items) : 0., c.most, c.slow, c.items);
        }
        c = {};
    }
}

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
