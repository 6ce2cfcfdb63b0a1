#include "engine/index/cuda/cuda_card.h"

#include "engine/index/backend.h"
#include "engine/index/cuda/cuda_handles.h"

#include <fmt/format.h>

#include <utility>

namespace tidemark {
namespace {

using enum GpuUnusable::Kind;

constexpr std::pair oldestCapability = {7, 5};
constexpr const char* newerDriver = "install the NVIDIA driver, version 580 or later";

Card cardOf(const cudaDeviceProp& properties)
{
    std::string uuid = "GPU";
    for (int at = 0; const char byte : properties.uuid.bytes) {
        const bool startsGroup = at == 0 || (at >= 4 && at <= 10 && at % 2 == 0);
        uuid += fmt::format("{}{:02x}", startsGroup ? "-" : "", static_cast<unsigned char>(byte));
        ++at;
    }
    return {properties.name, uuid, properties.major, properties.minor};
}

} // namespace

std::string cudaOfDriver()
{
    int version = 0;
    const cudaError_t status = cudaDriverGetVersion(&version);
    if (status == cudaErrorStubLibrary || (status == cudaSuccess && version == 0)) {
        throw GpuUnusable(Absent, "no NVIDIA driver is installed", newerDriver);
    }
    check(status);
    return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::vector<Card> listCards()
{
    const std::string supported = cudaOfDriver();
    int count = 0;
    switch (const cudaError_t status = cudaGetDeviceCount(&count)) {
    case cudaErrorStubLibrary:
        throw GpuUnusable(Absent, "only the CUDA toolkit's stub of a driver was found", newerDriver);
    case cudaErrorInsufficientDriver:
        throw GpuUnusable(Faulty,
                          fmt::format("the NVIDIA driver supports CUDA {}, and this build needs {}", supported,
                                      CUDART_VERSION / 1000),
                          newerDriver);
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
        throw GpuUnusable(Faulty, "the NVIDIA driver's library does not match its kernel module",
                          "restart the machine if the driver has just been updated");
    case cudaErrorNoDevice:
        throw GpuUnusable(Absent, "no NVIDIA GPU was found",
                          "see that nvidia-smi lists one and CUDA_VISIBLE_DEVICES allows it");
    default:
        check(status);
    }
    std::vector<Card> cards;
    for (int number = 0; number < count; ++number) {
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, number));
        cards.push_back(cardOf(properties));
    }
    return cards;
}

Card selectCard(int number)
{
    const std::vector<Card> cards = listCards();
    if (number < 0 || std::cmp_greater_equal(number, cards.size())) {
        std::string all;
        for (std::size_t i = 0; i < cards.size(); ++i) {
            all += fmt::format("{}{} is {}", i > 0 ? ", " : "", i, cards[i].name);
        }
        throw GpuUnusable(Faulty, fmt::format("there is no GPU {}: {}", number, all), "pick one with --device");
    }
    const Card& card = cards[number];
    if (std::pair(card.major, card.minor) < oldestCapability) {
        throw GpuUnusable(Faulty,
                          fmt::format("{} has compute capability {}.{}, and Tidemark needs {}.{} or later", card.name,
                                      card.major, card.minor, oldestCapability.first, oldestCapability.second),
                          "pick a newer card with --device");
    }
    const cudaError_t status = cudaSetDevice(number);
    if (status == cudaErrorDevicesUnavailable || status == cudaErrorMemoryAllocation) {
        cudaGetLastError();
        throw GpuUnusable(Faulty,
                          card.name + (status == cudaErrorMemoryAllocation ? " has no memory free" : " is busy"),
                          "end the programs that nvidia-smi lists, or pick another card with --device");
    }
    check(status);
    return card;
}

} // namespace tidemark
