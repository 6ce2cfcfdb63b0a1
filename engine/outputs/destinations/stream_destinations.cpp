#include "engine/net/allow_list.h"
#include "engine/net/serial_port.h"
#include "engine/outputs/destinations/destination.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>

#include <array>

namespace tidemark {
namespace {

/// A socket, pipe or port. After an error, sending goes on with the first message that was not written whole.
class StreamDestination : public Destination {
public:
    void send(const Messages& messages, Progress& done, const StopCheck& stop) override
    {
        // A socket accepts one more write after its peer has left, but a peer may also have closed only its sending
        // half. So if the peer has closed anything, the messages count as done only once they have left the buffer.
        pollfd closed{m_stream->native_handle(), POLLRDHUP, 0};
        const bool peerMayHaveLeft = poll(&closed, 1, 0) > 0;
        for (std::string_view left = messages.from(done); !left.empty();) {
            throwIfStopped(stop);
            std::error_code error;
            left.remove_prefix(m_stream->write_some(asio::buffer(left), error));
            if (!error) {
                done = peerMayHaveLeft ? done.load() : messages.wholeBefore(left.size());
            } else if (error == asio::error::would_block || error == asio::error::interrupted) {
                waitUntilReady(*m_stream, AsioStream::wait_write);
            } else {
                throw systemError("the other end has gone", error.value());
            }
        }
        if (peerMayHaveLeft) {
            finish(stop);
        }
        done = messages.size();
    }

    void finish(const StopCheck& stop) override
    {
        const int descriptor = m_stream->native_handle();
        for (int queued = 1; queued > 0;) {
            sleepFor(std::chrono::milliseconds(1), stop);
            // Closing a socket with unread input resets it, and the peer would lose what it has yet to read.
            for (std::array<char, 4096> input{}; recv(descriptor, input.data(), input.size(), MSG_DONTWAIT) > 0;) {
                throwIfStopped(stop);
            }
            if (pollfd broken{descriptor, 0, 0}; poll(&broken, 1, 0) > 0 && isSocket(descriptor)) {
                throw LinkError("the other end has closed the connection before reading all");
            }
            queued = ioctl(descriptor, TIOCOUTQ, &queued) == 0 ? queued : 0;
            m_buffered = queued;
        }
    }

    void close() override { m_stream.reset(); }
    std::size_t buffered() const override { return m_buffered; }
    bool losesOnError() const override { return true; }

protected:
    void use(Descriptor descriptor) { m_stream = toAsioStream(m_loop, std::move(descriptor), "cannot send"); }

private:
    static bool isSocket(int descriptor)
    {
        struct stat status{};
        return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode);
    }

    asio::io_context m_loop;
    std::optional<AsioStream> m_stream;
    std::atomic<std::size_t> m_buffered = 0;
};

class TcpDestination final : public StreamDestination {
public:
    explicit TcpDestination(Endpoint endpoint) : m_endpoint(std::move(endpoint)) {}

    void open(const StopCheck& stop) override { use(connectTcp(m_endpoint, stop)); }

private:
    Endpoint m_endpoint;
};

/// Serves one client at a time.
class TcpListenDestination final : public StreamDestination {
public:
    explicit TcpListenDestination(const Url& url) : m_endpoint(url.endpoint()), m_allowed(url) {}

    void open(const StopCheck& stop) override
    {
        if (!m_listener) {
            m_listener.emplace(m_endpoint, stop);
        }
        while (true) {
            throwIfStopped(stop);
            if (auto client = m_listener->accept(); client && m_allowed.allows(client->peer)) {
                use(std::move(client->socket));
                return;
            }
        }
    }

private:
    Endpoint m_endpoint;
    AllowList m_allowed;
    std::optional<TcpListener> m_listener;
};

class PipeDestination final : public StreamDestination {
public:
    explicit PipeDestination(std::string path) : m_path(std::move(path)) {}

    void open(const StopCheck& stop) override
    {
        int pipe = -1;
        while ((pipe = ::open(m_path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)) < 0 && errno == ENXIO) {
            sleepFor(pollInterval, stop); // The pipe has no reader yet.
        }
        use({pipe, "cannot open the pipe"});
    }

private:
    std::string m_path;
};

class SerialDestination final : public StreamDestination {
public:
    explicit SerialDestination(SerialSettings settings) : m_settings(std::move(settings)) {}

    void open(const StopCheck& /*stop*/) override
    {
        m_port = std::make_unique<SerialPort>(m_settings);
        use({fcntl(m_port->descriptor(), F_DUPFD_CLOEXEC, 0), "cannot open the port"});
    }

    void close() override
    {
        // Closing a port waits for what it has yet to send, which flow control can hold up.
        if (int queued = 0; m_port && ioctl(m_port->descriptor(), TIOCOUTQ, &queued) == 0 && queued > 0) {
            tcflush(m_port->descriptor(), TCOFLUSH);
        }
        StreamDestination::close();
        m_port.reset();
    }

private:
    SerialSettings m_settings;
    std::unique_ptr<SerialPort> m_port;
};

} // namespace

std::unique_ptr<Destination> createTcpDestination(const Url& url, MessageContent /*content*/)
{
    url.allowOnly({});
    return std::make_unique<TcpDestination>(url.endpoint());
}

std::unique_ptr<Destination> createTcpListenDestination(const Url& url, MessageContent /*content*/)
{
    url.allowOnly({"allow"});
    return std::make_unique<TcpListenDestination>(url);
}

std::unique_ptr<Destination> createSerialDestination(const Url& url, MessageContent /*content*/)
{
    return std::make_unique<SerialDestination>(SerialSettings(url));
}

std::unique_ptr<Destination> createPipeDestination(const std::string& path)
{
    return std::make_unique<PipeDestination>(path);
}

} // namespace tidemark
