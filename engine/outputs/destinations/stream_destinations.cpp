#include "engine/net/allow_list.h"
#include "engine/net/link_error.h"
#include "engine/net/serial_port.h"
#include "engine/outputs/destinations/destination.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>

namespace tidemark {
namespace {

/// A socket, pipe or port. After an error, sending goes on with the first message that was not written whole.
class StreamDestination : public Destination {
public:
    void send(const Messages& messages, Progress& done, const Stop& stop) override
    {
        // A socket takes one more write after its peer has left. But a peer may also close its sending half alone.
        pollfd closed{descriptor(), POLLRDHUP, 0};
        const bool doubtful = poll(&closed, 1, 0) > 0;
        for (std::string_view left = messages.from(done); !left.empty();) {
            throwIfStopped(stop);
            const ssize_t written = write(descriptor(), left.data(), left.size());
            if (written >= 0) {
                left.remove_prefix(written);
                done = doubtful ? done.load() : messages.wholeBefore(left.size());
            } else if (errno == EAGAIN || errno == EINTR) {
                waitToWrite(descriptor(), pollInterval);
            } else {
                throw systemError("the other end has gone");
            }
        }
        if (doubtful) {
            finish(stop);
        }
        done = messages.size();
    }

    void finish(const Stop& stop) override
    {
        for (int queued = 1; queued > 0;) {
            sleepFor(std::chrono::milliseconds(1), stop);
            // Closing a socket with unread input resets it, and the peer would lose what it has yet to read.
            for (std::array<char, 4096> input{}; recv(descriptor(), input.data(), input.size(), MSG_DONTWAIT) > 0;) {
                throwIfStopped(stop);
            }
            if (pollfd broken{descriptor(), 0, 0}; poll(&broken, 1, 0) > 0 && isSocket()) {
                throw LinkError("the other end has closed the connection before reading all");
            }
            queued = ioctl(descriptor(), TIOCOUTQ, &queued) == 0 ? queued : 0;
            m_buffered = queued;
        }
    }

    void close() override { m_descriptor = {}; }
    std::size_t buffered() const override { return m_buffered; }
    bool losesOnError() const override { return true; }

protected:
    virtual int descriptor() const { return m_descriptor.get(); }
    void use(Descriptor descriptor) { m_descriptor = std::move(descriptor); }

private:
    bool isSocket() const
    {
        Address address;
        return getsockname(descriptor(), address.get(), &address.size) == 0;
    }

    Descriptor m_descriptor;
    std::atomic<std::size_t> m_buffered = 0;
};

class TcpDestination final : public StreamDestination {
public:
    explicit TcpDestination(Endpoint endpoint) : m_endpoint(std::move(endpoint)) {}

    void open(const Stop& stop) override { use(connectTcp(m_endpoint, stop)); }

private:
    Endpoint m_endpoint;
};

/// Serves one client at a time.
class TcpListenDestination final : public StreamDestination {
public:
    explicit TcpListenDestination(const Url& url) : m_endpoint(url.endpoint()), m_allowed(url) {}

    void open(const Stop& stop) override
    {
        if (!m_listener) {
            m_listener = listenTcp(m_endpoint, stop);
        }
        while (true) {
            throwIfStopped(stop);
            Address address;
            waitToRead(m_listener.get(), pollInterval);
            if (Descriptor client = acceptClient(m_listener, address); client && m_allowed.allows(address)) {
                use(std::move(client));
                return;
            }
        }
    }

private:
    Endpoint m_endpoint;
    AllowList m_allowed;
    Descriptor m_listener;
};

class PipeDestination final : public StreamDestination {
public:
    explicit PipeDestination(std::string path) : m_path(std::move(path)) {}

    void open(const Stop& stop) override
    {
        int pipe = -1;
        while ((pipe = ::open(m_path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)) < 0 && errno == ENXIO) {
            sleepFor(pollInterval, stop); // It has no reader yet.
        }
        use({pipe, "cannot open the pipe"});
    }

private:
    std::string m_path;
};

class SerialDestination final : public StreamDestination {
public:
    explicit SerialDestination(SerialSettings settings) : m_settings(std::move(settings)) {}

    void open(const Stop& /*stop*/) override { m_port = std::make_unique<SerialPort>(m_settings); }
    void close() override { m_port.reset(); }

private:
    int descriptor() const override { return m_port->descriptor(); }

    SerialSettings m_settings;
    std::unique_ptr<SerialPort> m_port;
};

} // namespace

std::unique_ptr<Destination> createTcpDestination(const Url& url, Cargo /*cargo*/)
{
    url.allowOnly({});
    return std::make_unique<TcpDestination>(url.endpoint());
}

std::unique_ptr<Destination> createTcpListenDestination(const Url& url, Cargo /*cargo*/)
{
    url.allowOnly({"allow"});
    return std::make_unique<TcpListenDestination>(url);
}

std::unique_ptr<Destination> createSerialDestination(const Url& url, Cargo /*cargo*/)
{
    return std::make_unique<SerialDestination>(SerialSettings(url));
}

std::unique_ptr<Destination> createPipeDestination(const std::string& path)
{
    return std::make_unique<PipeDestination>(path);
}

} // namespace tidemark
