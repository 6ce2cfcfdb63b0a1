#pragma once

#include "engine/net/url.h"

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

/// An open port, locked against other programs. It needs a QCoreApplication, and must stay on one thread.
class SerialPort {
public:
    /// Throws LinkError.
    explicit SerialPort(const SerialSettings& settings);
    ~SerialPort();

    /// The descriptor is non-blocking.
    int descriptor() const;

private:
    struct Parts;

    std::unique_ptr<Parts> m_parts;
};

} // namespace tidemark
