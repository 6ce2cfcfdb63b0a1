#pragma once

// What every caller of libnetcdf needs.

#include <netcdf.h>

#include <mutex>
#include <string>
#include <vector>

namespace tidemark {

/// The library is not thread-safe, so this must be held around every call.
std::unique_lock<std::mutex> lockNetcdf();
/// Throws InputError unless the call succeeded.
void checkNetcdf(int status);

std::size_t bytesOfType(int file, nc_type type);
/// Copies strings that the library has allocated, and frees them.
std::vector<std::string> takeStrings(std::vector<char*>& pointers);

} // namespace tidemark
