#pragma once

#include "engine/net/descriptor.h"
#include "engine/net/url.h"

#include <functional>
#include <memory>

namespace tidemark {

/// serial:///dev/ttyUSB0?baud=115200&bits=8&parity=none&stop=1&flow=none
struct SerialSettings {
    /// Throws UsageError.
    explicit SerialSettings(const Url& url);

    std::string device;
    int baud;
    int dataBits;
    std::size_t parity;
    int stopBits;
    std::size_t flow;
};

struct PortName {
    std::string device;
    std::string description;
};

std::vector<PortName> listSerialPorts();

/// Separates a port's bytes from the marks that the driver puts among them: FF 00 before a byte that has a parity or
/// framing error, and FF before a true FF.
class ErrorMarks {
public:
    /// The bytes may be cut anywhere. Each call of `onError` comes between the good bytes before and after the error.
    void feed(std::string_view bytes, const std::function<void(std::string_view)>& onBytes,
              const std::function<void()>& onError);

private:
    /// How many bytes of a mark have been read.
    int m_markBytes = 0;
};

/// An open port, locked against other programs. It needs a QCoreApplication, and must stay on one thread.
class SerialPort {
public:
    /// Throws LinkError.
    explicit SerialPort(const SerialSettings& settings);
    ~SerialPort();

    /// The descriptor is non-blocking. What is read from it must pass through ErrorMarks.
    int descriptor() const;
    /// Whether the port or its driver has had no room for a byte since the last call. Not all drivers tell.
    bool hasOverrun();
    /// Discards what has been received and not read.
    void discardInput();
    /// Closes the port for this object, and returns a descriptor through which it goes on receiving.
    Descriptor release();

private:
    struct Parts;

    std::unique_ptr<Parts> m_parts;
};

} // namespace tidemark
