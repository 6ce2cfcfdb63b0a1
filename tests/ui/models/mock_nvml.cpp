// Stands in for NVML: one card, GPU-test, which does not report its power limit.

#include <unistd.h>

#include <cstdint>
#include <string_view>

namespace {

constexpr int invalidArgument = 2;
constexpr int notSupported = 3;
constexpr int notFound = 6;
constexpr std::uint64_t mebibyte = 1 << 20;
int card = 0;

int answer(const void* device, unsigned* into, unsigned value)
{
    *into = value;
    return device == &card ? 0 : invalidArgument;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): NVML's names
extern "C" {

int nvmlInit_v2()
{
    return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, void** device)
{
    *device = &card;
    return std::string_view(uuid) == "GPU-test" ? 0 : notFound;
}

int nvmlDeviceGetUtilizationRates(const void* device, unsigned* rates)
{
    return answer(device, rates, 37);
}

int nvmlDeviceGetTemperature(const void* device, int sensor, unsigned* celsius)
{
    return sensor == 0 ? answer(device, celsius, 54) : invalidArgument;
}

int nvmlDeviceGetPowerUsage(const void* device, unsigned* milliwatts)
{
    return answer(device, milliwatts, 123'500);
}

int nvmlDeviceGetEnforcedPowerLimit(const void* /*device*/, unsigned* /*milliwatts*/)
{
    return notSupported;
}

/// The words are the version, then the total, reserved, free and used bytes.
int nvmlDeviceGetMemoryInfo_v2(const void* /*device*/, std::uint64_t* words)
{
    words[1] = 8192 * mebibyte;
    words[4] = 900 * mebibyte;
    return static_cast<std::uint32_t>(words[0]) == (40U | 2U << 24) ? 0 : invalidArgument;
}

/// Each process has three words: its id, its bytes and its instance ids.
int nvmlDeviceGetComputeRunningProcesses_v3(const void* /*device*/, unsigned* count, std::uint64_t* words)
{
    *count = 2;
    words[0] = getpid() + 1;
    words[1] = 300 * mebibyte;
    words[3] = getpid();
    words[4] = 600 * mebibyte;
    return 0;
}
}
// NOLINTEND(readability-identifier-naming)
