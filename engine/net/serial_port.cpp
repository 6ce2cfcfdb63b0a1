#include "engine/net/serial_port.h"

#include "engine/net/link_error.h"

#include <QEventLoop>
#include <QSerialPort>
#include <QSerialPortInfo>

#include <array>

namespace tidemark {

SerialSettings::SerialSettings(const Url& url)
    : device(url.hosts.empty() ? url.path : (url.path.empty() ? "/dev/" : "/") + url.hosts + url.path),
      baud(static_cast<int>(url.number("baud", 115'200, 50, 12'000'000))),
      dataBits(static_cast<int>(url.number("bits", 8, 7, 8))), parity(url.choice("parity", {"none", "even", "odd"})),
      stopBits(static_cast<int>(url.number("stop", 1, 1, 2))), flow(url.choice("flow", {"none", "hardware"}))
{
    url.allowOnly({"path", "baud", "bits", "parity", "stop", "flow"});
    if (device.size() < 2) {
        url.refuse("name a port, as in serial:///dev/ttyUSB0?baud=115200");
    }
}

std::vector<PortName> listSerialPorts()
{
    std::vector<PortName> ports;
    for (const QSerialPortInfo& port : QSerialPortInfo::availablePorts()) {
        ports.push_back({port.systemLocation().toStdString(), port.description().toStdString()});
    }
    return ports;
}

struct SerialPort::Parts {
    /// The loop never runs. It gives the thread an event dispatcher, without which Qt warns when the port opens.
    QEventLoop loop;
    QSerialPort port;
};

SerialPort::SerialPort(const SerialSettings& settings) : m_parts(std::make_unique<Parts>())
{
    constexpr std::array parities = {QSerialPort::NoParity, QSerialPort::EvenParity, QSerialPort::OddParity};
    QSerialPort& port = m_parts->port;
    port.setPortName(QString::fromStdString(settings.device));
    port.setBaudRate(settings.baud);
    port.setDataBits(static_cast<QSerialPort::DataBits>(settings.dataBits));
    port.setParity(parities.at(settings.parity));
    port.setStopBits(static_cast<QSerialPort::StopBits>(settings.stopBits));
    port.setFlowControl(settings.flow == 0 ? QSerialPort::NoFlowControl : QSerialPort::HardwareControl);
    if (!port.open(QIODevice::ReadWrite)) {
        const bool denied = port.error() == QSerialPort::PermissionError;
        throw LinkError("cannot open the port: " + port.errorString().toStdString() +
                        (denied ? " (another program may have it, or you may not be in the group dialout)" : ""));
    }
}

SerialPort::~SerialPort() = default;

int SerialPort::descriptor() const
{
    return m_parts->port.handle();
}

} // namespace tidemark
