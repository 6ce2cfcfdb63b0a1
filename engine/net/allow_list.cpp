#include "engine/net/allow_list.h"

#include "engine/core/text.h"

#include <QHostAddress>

#include <algorithm>
#include <bit>

namespace tidemark {
namespace {

template <class Network>
bool anyContains(const std::vector<Network>& networks, const auto& host)
{
    return std::ranges::any_of(
        networks, [&](const Network& each) { return Network(host, each.prefix_length()).network() == each.network(); });
}

} // namespace

AllowList::AllowList(const Url& url) : m_allowsAll(std::ranges::count(url.settings, "allow", &Url::Setting::first) == 0)
{
    using namespace asio::ip;
    for (const std::string& text : url.list("allow")) {
        // Unlike Asio's parser, Qt's also reads a lone address, 10.1/16 and 10.1.0.0/255.255.0.0.
        const auto [start, bits] = QHostAddress::parseSubnet(QString::fromStdString(text));
        if (start.isNull()) {
            url.refuse("allow: " + inQuotes(text) + " is not an address or a range such as 10.0.0.0/8");
        }
        if (start.protocol() == QHostAddress::IPv4Protocol) {
            m_v4.emplace_back(address_v4(start.toIPv4Address()), bits);
        } else {
            m_v6.emplace_back(address_v6(std::bit_cast<address_v6::bytes_type>(start.toIPv6Address())), bits);
        }
    }
}

bool AllowList::contains(const IpAddress& host) const
{
    using namespace asio::ip;
    if (host.is_v4()) {
        return anyContains(m_v4, host.to_v4());
    }
    const address_v6 v6(host.to_v6().to_bytes()); // This drops the scope, which would make addresses compare unequal.
    // On an IPv6 socket, an IPv4 sender appears as ::ffff:10.1.2.3.
    return v6.is_v4_mapped() ? anyContains(m_v4, make_address_v4(v4_mapped, v6)) : anyContains(m_v6, v6);
}

} // namespace tidemark
