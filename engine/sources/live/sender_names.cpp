#include "engine/sources/live/sender_names.h"

#include "engine/core/text.h"

#include <fmt/format.h>

#include <poll.h>

#include <algorithm>

namespace tidemark {

void SenderRows::row(const Row& row)
{
    if (row.station != m_title) {
        m_rows.row(row);
        return;
    }
    Row renamed = row;
    renamed.station = m_nameOfSender();
    m_rows.row(renamed);
}

std::size_t SenderNumbers::numberOf(const std::shared_ptr<const ActiveSpan>& sender)
{
    auto place = std::ranges::find(m_holders, sender);
    if (place == m_holders.end()) {
        place = std::ranges::find_if(m_holders, [&](const auto& holder) {
            return holder->last < sender->first || sender->last < holder->first;
        });
    }
    if (place == m_holders.end()) {
        place = m_holders.insert(place, sender);
    } else if ((*place)->last < sender->first) {
        *place = sender;
    }
    return place - m_holders.begin();
}

std::size_t SenderNumbers::quietest() const
{
    return std::ranges::min_element(m_holders, {}, &ActiveSpan::last) - m_holders.begin();
}

SenderNames::SenderNames(LiveOutput& output, std::uint16_t port)
    : m_output(output),
      m_listener(fmt::format("{} {}", output.title(), port), output.title(), {fmt::format("port {}", port)})
{
}

std::string SenderNames::nameOf(const std::string& host, std::size_t number)
{
    if (m_firstHost.empty()) {
        m_firstHost = host;
    }
    if (host == m_firstHost && number == 0) {
        return m_listener.text();
    }
    std::string name =
        fmt::format("{} ({}{})", m_listener.text(), host, number > 0 ? fmt::format(" #{}", number + 1) : "");
    if (!std::exchange(m_told, true)) {
        m_output.note("several senders name no station, so all but the first are named after their address, as in " +
                      inQuotes(name));
    }
    return name;
}

ConnectionNames::Connection::Connection(ConnectionNames& names, std::string host, int socket)
    : m_names(names), m_host(std::move(host)), m_socket(socket)
{
    const std::scoped_lock lock(m_names.m_mutex);
    Host& own = m_names.m_hosts[m_host];
    m_names.endThoseClosedByPeer(own);
    m_sender->first = ++m_names.m_events;
    own.connections[m_socket] = m_sender;
}

ConnectionNames::Connection::~Connection()
{
    const std::scoped_lock lock(m_names.m_mutex);
    m_sender->last = std::min(m_sender->last, m_names.m_events);
    const auto own = m_names.m_hosts.find(m_host);
    m_sender->closed = true;
    Host& host = own->second;
    host.connections.erase(m_socket);
    if (host.connections.empty() && host.holders.upper_bound(0) == host.holders.end()) {
        m_names.m_hosts.erase(own);
    }
}

/// A logger that has lost its link connects again while its old connection still looks open, and so gets a second name.
std::vector<std::string> ConnectionNames::Connection::hear()
{
    using namespace std::chrono_literals;
    const Instant now = m_names.m_clock.now();
    const std::scoped_lock lock(m_names.m_mutex);
    Host& host = m_names.m_hosts[m_host];
    Sender& self = *m_sender;
    if (self.name.empty()) {
        self.number = host.numbers.numberOf(m_sender);
        self.name = m_names.m_names.nameOf(m_host, self.number);
    } else {
        self.longestGap = std::max<Duration>(self.longestGap.value_or(0s), now - self.heard);
    }
    self.heard = now;
    self.lastRow = m_names.m_events;
    if (std::shared_ptr<Sender>& holder = host.holders[self.number]; !holder || holder->first < self.first) {
        holder = m_sender;
    }
    std::vector<std::string> replaced;
    if (std::exchange(m_mayReplace, false)) {
        std::erase_if(host.holders, [&](const auto& entry) {
            const Sender& other = *entry.second;
            if (other.number == self.number || other.lastRow >= self.first) {
                return false;
            }
            // One that has sent only once may have any pace. If its link is lost, the keepalive probes end it.
            const Duration gap = std::max(other.longestGap.value_or(0s), self.longestGap.value_or(0s));
            const bool silent = other.longestGap && now - other.heard > std::max<Duration>(10 * gap, 2s);
            const bool gone = other.closed || silent;
            if (gone) {
                replaced.push_back(other.name);
            }
            m_mayReplace = m_mayReplace || !gone;
            return gone;
        });
    }
    return replaced;
}

bool ConnectionNames::Connection::isReplaced()
{
    const std::scoped_lock lock(m_names.m_mutex);
    auto& holders = m_names.m_hosts[m_host].holders;
    const auto isLater = [this](const auto& entry) { return entry.second->first > m_sender->lastRow; };
    return std::ranges::any_of(holders, isLater) &&
           std::erase_if(holders, [this](const auto& entry) { return entry.second == m_sender; }) > 0;
}

/// A sender may be back before the end of its last connection has been read.
void ConnectionNames::endThoseClosedByPeer(Host& host) const
{
    std::vector<pollfd> sockets;
    sockets.reserve(host.connections.size());
    for (const auto& [socket, span] : host.connections) {
        sockets.push_back({socket, POLLRDHUP, 0});
    }
    poll(sockets.data(), sockets.size(), 0);
    for (const pollfd& socket : sockets) {
        if (socket.revents != 0) {
            std::uint64_t& last = host.connections[socket.fd]->last;
            last = std::min(last, m_events);
        }
    }
}

const std::string& DatagramNames::nameOf(const std::string& address, std::uint16_t port)
{
    Host* host = m_hosts[address];
    if (host == nullptr) {
        m_hosts.insert(address, new Host);
        host = m_hosts[address];
    }
    const std::shared_ptr<Socket>& socket = hear(*host, port);
    // The station now holds the readings of the socket that came in between, which may not be heard again for long. So
    // that one keeps it. Among more ports, one is too likely to come up again by chance.
    constexpr std::size_t fewSockets = 3;
    if (socket->steady && host->numbers.empty() && host->sockets.size() <= fewSockets) {
        host->numbers.numberOf(host->sockets.end()[-2]);
    }
    // A new socket is most likely the sender whose turn it is, which has started again.
    const std::size_t number = socket->steady ? host->numbers.numberOf(socket) : host->numbers.quietest();
    while (host->names.size() <= number) {
        host->names.push_back(m_names.nameOf(address, host->names.size()));
    }
    return host->names[number];
}

const std::shared_ptr<DatagramNames::Socket>& DatagramNames::hear(Host& host, std::uint16_t port)
{
    constexpr std::size_t mostSockets = 1024;
    constexpr std::ptrdiff_t soon = 64;
    constexpr double portsToPickFrom = 28'000; // Linux picks them at random, so one may come up again.
    std::vector<std::shared_ptr<Socket>>& sockets = host.sockets;
    ++m_events;
    if (const auto known = std::ranges::find(sockets, port, &Socket::port); known == sockets.end()) {
        host.returnsByChance += static_cast<double>(sockets.size()) / portsToPickFrom;
        if (sockets.size() == mostSockets) {
            sockets.erase(sockets.begin());
        }
        sockets.push_back(std::make_shared<Socket>(Socket{{m_events}, port}));
    } else if (known + 1 != sockets.end()) {
        Socket& socket = **known;
        socket.turns += sockets.end() - known <= soon ? 1 : 0;
        ++host.returns;
        socket.steady = socket.steady || socket.turns >= 2 || host.returns > 1000 * host.returnsByChance;
        std::rotate(known, known + 1, sockets.end());
    }
    sockets.back()->last = m_events;
    return sockets.back();
}

} // namespace tidemark
