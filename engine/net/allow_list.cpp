#include "engine/net/allow_list.h"

#include "engine/core/text.h"

#include <QHostAddress>

#include <algorithm>

namespace tidemark {

AllowList::AllowList(const Url& url)
{
    using Subnet = std::pair<QHostAddress, int>;
    std::vector<Subnet> subnets;
    for (const std::string& text : url.list("allow")) {
        subnets.push_back(QHostAddress::parseSubnet(QString::fromStdString(text)));
        if (subnets.back().first.isNull()) {
            url.refuse("allow: " + inQuotes(text) + " is not an address or a range such as 10.0.0.0/8");
        }
    }
    if (std::ranges::count(url.settings, "allow", &Url::Setting::first) == 0) {
        return;
    }
    m_test = [subnets](const Address& sender) {
        const QHostAddress given(sender.get());
        bool isV4 = false; // On a socket of IPv6, a sender of IPv4 appears as ::ffff:10.1.2.3.
        const quint32 v4 = given.toIPv4Address(&isV4);
        const QHostAddress host = isV4 ? QHostAddress(v4) : given;
        return std::ranges::any_of(subnets, [&](const Subnet& subnet) { return host.isInSubnet(subnet); });
    };
}

} // namespace tidemark
