#include "engine/formats/netcdf/libnetcdf.h"

#include "engine/core/input_error.h"

#include <H5Epublic.h>
#include <fmt/format.h>

#include <algorithm>

namespace tidemark {

/// The library silences HDF5's harmless errors only on the thread that used it first, so they are silenced here for
/// every thread.
std::unique_lock<std::mutex> lockNetcdf()
{
    static std::mutex mutex;
    std::unique_lock lock(mutex);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    return lock;
}

void checkNetcdf(int status)
{
    if (status != NC_NOERR) {
        throw InputError(
            fmt::format("the netCDF file is damaged, cut short, or HDF5 of another kind ({})", nc_strerror(status)));
    }
}

std::size_t bytesOfType(int file, nc_type type)
{
    std::size_t bytes = 0;
    checkNetcdf(nc_inq_type(file, type, nullptr, &bytes));
    return bytes;
}

std::vector<std::string> takeStrings(std::vector<char*>& pointers)
{
    std::vector<std::string> strings(pointers.size());
    std::ranges::transform(pointers, strings.begin(), [](const char* text) { return text != nullptr ? text : ""; });
    nc_free_string(pointers.size(), pointers.data());
    return strings;
}

} // namespace tidemark
