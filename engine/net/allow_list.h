#pragma once

#include "engine/net/sockets.h"

#include <asio/ip/network_v4.hpp>
#include <asio/ip/network_v6.hpp>

namespace tidemark {

/// The hosts that a listener's allow= setting lets in. Without that setting, all hosts are allowed.
class AllowList {
public:
    /// Throws UsageError.
    explicit AllowList(const Url& url);

    bool allows(const auto& sender) const { return m_allowsAll || contains(sender.address()); }

private:
    bool contains(const IpAddress& host) const;

    bool m_allowsAll;
    std::vector<asio::ip::network_v4> m_v4;
    std::vector<asio::ip::network_v6> m_v6;
};

} // namespace tidemark
