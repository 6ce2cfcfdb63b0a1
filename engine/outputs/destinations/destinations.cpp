#include "engine/outputs/destinations/destination.h"

#include <fmt/format.h>

#include <map>
#include <ranges>

namespace tidemark {

std::unique_ptr<Destination> createDestination(const Url& url, MessageContent content)
{
    const std::map<std::string_view, CreateDestination*> schemes = {
        {"http", createHttpDestination},   {"https", createHttpDestination},
        {"kafka", createKafkaDestination}, {"mqtt", createMqttDestination},
        {"mqtts", createMqttDestination},  {"serial", createSerialDestination},
        {"shm", createShmDestination},     {"tcp", createTcpDestination},
        {"udp", createUdpDestination},     {"tcp-listen", createTcpListenDestination}};
    const auto known = schemes.find(url.scheme);
    if (known == schemes.end()) {
        url.refuse(
            fmt::format("no such kind of destination; give a URL of {}", fmt::join(std::views::keys(schemes), ", ")));
    }
    return known->second(url, content);
}

} // namespace tidemark
