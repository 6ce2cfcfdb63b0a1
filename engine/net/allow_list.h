#pragma once

#include "engine/net/sockets.h"

namespace tidemark {

/// The hosts that a listener's allow= lets in: all, if it has none.
class AllowList {
public:
    /// Throws UsageError.
    explicit AllowList(const Url& url);

    bool allows(const Address& sender) const { return !m_test || m_test(sender); }

private:
    std::function<bool(const Address&)> m_test;
};

} // namespace tidemark
