#pragma once

#include "engine/core/clock.h"
#include "engine/sources/live/input_name.h"
#include "engine/sources/live/live_output.h"

#include <QCache>

#include <map>

namespace tidemark {

// The stations of a listener's senders that name none. The first host gets the source's title, and any other adds its
// address. A host's senders are numbered only if they send at the same time: one that follows another is taken for the
// same sender, which has reconnected.

/// Passes rows on, and gives a sender's own name to those that its reader has named after the source.
class SenderRows final : public RowSink {
public:
    using NameOfSender = std::function<std::string_view()>;

    SenderRows(std::string title, RowSink& rows, NameOfSender nameOfSender)
        : m_title(std::move(title)), m_rows(rows), m_nameOfSender(std::move(nameOfSender))
    {
    }

    void row(const Row& row) override;
    void badRow(std::size_t line, std::string_view cause) override { m_rows.badRow(line, cause); }
    void note(const std::string& message) override { m_rows.note(message); }

private:
    std::string m_title;
    RowSink& m_rows;
    NameOfSender m_nameOfSender;
};

/// When a sender was first and last active, counted in events of its listener.
struct ActiveSpan {
    std::uint64_t first = 0;
    std::uint64_t last = UINT64_MAX;
};

/// Numbers the senders of one host, so that two that are active at the same time differ.
class SenderNumbers {
public:
    /// Counts from 0. The span may still change.
    std::size_t numberOf(const std::shared_ptr<const ActiveSpan>& sender);
    /// The number whose sender has been quiet longest, or 0 if none is given yet.
    std::size_t quietest() const;
    bool empty() const { return m_holders.empty(); }

private:
    std::vector<std::shared_ptr<const ActiveSpan>> m_holders;
};

/// Makes the names, and tells the user when there first is more than one.
class SenderNames {
public:
    /// `port` tells the listener from another that was also given port 0.
    SenderNames(LiveOutput& output, std::uint16_t port);

    std::string nameOf(const std::string& host, std::size_t number);

private:
    LiveOutput& m_output;
    InputName m_listener;
    std::string m_firstHost;
    bool m_told = false;
};

/// The names of a TCP listener's clients. Any thread may use it.
class ConnectionNames {
    struct Sender : ActiveSpan {
        std::size_t number = 0;
        std::string name;
        /// When its last row came, in events and by the clock.
        std::uint64_t lastRow = 0;
        Instant heard;
        std::optional<Duration> longestGap;
        bool closed = false;
    };

public:
    /// The socket must stay open for as long as this exists.
    class Connection {
    public:
        Connection(ConnectionNames& names, std::string host, int socket);
        Connection(const Connection&) = delete;
        Connection& operator=(const Connection&) = delete;
        ~Connection();

        /// Call it whenever a read has rows that name no station. Returns the stations that have turned out to be this
        /// sender's earlier connections. The first call gives the name, so clients that name their stations use up
        /// none.
        std::vector<std::string> hear();
        const std::string& name() const { return m_sender->name; }
        /// Call it when the connection has failed. Returns whether a later one has taken its place.
        bool isReplaced();

    private:
        ConnectionNames& m_names;
        std::string m_host;
        int m_socket;
        std::shared_ptr<Sender> m_sender = std::make_shared<Sender>();
        /// Whether another sender of the host may have been silent since this one connected.
        bool m_mayReplace = true;
    };

    ConnectionNames(LiveOutput& output, std::uint16_t port, const Clock& clock = systemClock())
        : m_clock(clock), m_names(output, port)
    {
    }

private:
    struct Host {
        /// By socket.
        std::map<int, std::shared_ptr<ActiveSpan>> connections;
        SenderNumbers numbers;
        /// By number, those whose stations hold readings.
        std::map<std::size_t, std::shared_ptr<Sender>> holders;
    };

    void endThoseClosedByPeer(Host& host) const;

    const Clock& m_clock;
    std::mutex m_mutex;
    SenderNames m_names;
    /// Only those that have a connection or a numbered station.
    std::map<std::string, Host> m_hosts;
    std::uint64_t m_events = 0;
};

/// The names of those who send to a UDP port. A shell sends each datagram from a new port, so a host's ports are one
/// sender unless they keep taking turns.
class DatagramNames {
public:
    DatagramNames(LiveOutput& output, std::uint16_t port) : m_names(output, port) {}

    /// Call it whenever the sender differs from that of the previous call.
    const std::string& nameOf(const std::string& address, std::uint16_t port);

private:
    struct Socket : ActiveSpan {
        std::uint16_t port = 0;
        /// How often it has been heard again soon after another of its host's.
        std::uint64_t turns = 0;
        /// Whether it has been heard again more than by chance.
        bool steady = false;
    };

    struct Host {
        /// The most recently heard is last.
        std::vector<std::shared_ptr<Socket>> sockets;
        /// How often a known port has been heard again, and how often ports that are picked at random would have been.
        double returns = 0;
        double returnsByChance = 0;
        SenderNumbers numbers;
        std::vector<std::string> names;
    };

    const std::shared_ptr<Socket>& hear(Host& host, std::uint16_t port);

    SenderNames m_names;
    QCache<std::string, Host> m_hosts{1024};
    std::uint64_t m_events = 0;
};

} // namespace tidemark
