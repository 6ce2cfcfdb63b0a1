#include "engine/doctor/gpu_checks.h"

#include "engine/core/clock.h"
#include "engine/index/cuda/cuda_card.h"
#include "engine/index/cuda/device_array.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace tidemark {
namespace {

using enum Health;

constexpr std::size_t pieceBytes = std::size_t{32} << 20;

Diagnosis checkDriver()
{
    const std::string cuda = cudaOfDriver();
    std::string version;
    std::ifstream("/sys/module/nvidia/version") >> version;
    listCards(); // This is the first call that an old driver refuses.
    return {Fine, "driver", fmt::format("{}for CUDA up to {}", version.empty() ? "" : version + ", ", cuda)};
}

Diagnosis checkDevice(int device)
{
    selectCard(device);
    std::vector<std::string> cards;
    for (int number = 0; const Card& card : listCards()) {
        cards.push_back(fmt::format("{}: {}, compute capability {}.{}{}", number, card.name, card.major, card.minor,
                                    number == device ? "" : " (not checked)"));
        ++number;
    }
    return {Fine, "device", fmt::format("{}", fmt::join(cards, "; "))};
}

Diagnosis checkMemory()
{
    std::size_t freeBytes = 0;
    std::size_t totalBytes = 0;
    check(cudaMemGetInfo(&freeBytes, &totalBytes));
    return {Fine, "memory", fmt::format("{} of {} MiB are free", freeBytes >> 20, totalBytes >> 20)};
}

Diagnosis checkWatchdog(int device)
{
    int limited = 0;
    check(cudaDeviceGetAttribute(&limited, cudaDevAttrKernelExecTimeout, device));
    if (limited != 0) {
        return {Note, "watchdog",
                "on: the driver ends a kernel after a few seconds, which only a slow predictor takes"};
    }
    return {Fine, "watchdog", "off: the driver lets a kernel run for any time"};
}

/// Two buffers on the host and two on the device.
class Buffers {
public:
    Diagnosis measureLink()
    {
        const double up = gigabytesPerSecond(m_first, m_sent.get());
        const double down = gigabytesPerSecond(m_back.get(), m_first);
        return {Fine, "link", fmt::format("{:.1f} GB/s to the device and {:.1f} back, with pinned memory", up, down)};
    }

    Diagnosis roundTrip(RoundTripData& data)
    {
        std::size_t done = 0;
        while (const std::size_t bytes = data.read({m_sent.get(), pieceBytes})) {
            // Every buffer first gets the complement, so that a copy that skips a byte is detected.
            std::transform(m_sent.get(), m_sent.get() + bytes, m_back.get(),
                           [](char byte) { return static_cast<char>(~byte); });
            copy(m_first, m_back.get(), bytes);
            copy(m_second, m_back.get(), bytes);
            copy(m_first, m_sent.get(), bytes);
            copy(m_second, m_first, bytes);
            copy(m_back.get(), m_second, bytes);
            const std::size_t same =
                std::mismatch(m_sent.get(), m_sent.get() + bytes, m_back.get()).first - m_sent.get();
            if (same < bytes) {
                return {Failed, "round trip",
                        fmt::format("byte {} of {} came back changed; the card or its link is faulty", done + same,
                                    data.name())};
            }
            done += bytes;
        }
        return {Fine, "round trip",
                fmt::format("{} bytes of {} went from host to device to device to host unchanged", done, data.name())};
    }

private:
    void copy(char* to, const char* from, std::size_t bytes)
    {
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, m_stream.get()));
        awaitWork(m_stream.get(), doctorTimeout);
    }

    /// The best of a few, since other programs may be using the link.
    double gigabytesPerSecond(char* to, const char* from)
    {
        std::chrono::duration<double> best = doctorTimeout;
        for (int time = 0; time < 5; ++time) {
            const WallClock::time_point start = WallClock::now();
            copy(to, from, pieceBytes);
            best = std::min<std::chrono::duration<double>>(best, WallClock::now() - start);
        }
        return pieceBytes / best.count() / 1e9;
    }

    DeviceResources m_resources;
    Stream m_stream = m_resources.openStream();
    Pinned<char> m_sent = allocatePinned<char>(pieceBytes);
    Pinned<char> m_back = allocatePinned<char>(pieceBytes);
    DeviceArray<char> m_onDevice;
    char* m_first = m_onDevice.prepare(2 * pieceBytes, m_resources);
    char* m_second = m_first + pieceBytes;
};

} // namespace

void checkCard(int device, RoundTripData& data, const DiagnosisHandler& report)
{
    report(checkDriver());
    report(checkDevice(device));
    report(checkMemory());
    report(checkWatchdog(device));
    Buffers buffers;
    report(buffers.measureLink());
    report(buffers.roundTrip(data));
}

} // namespace tidemark
