#include "engine/net/serial_port.h"

#include "engine/net/link_error.h"

#include <QEventLoop>
#include <QSerialPort>
#include <QSerialPortInfo>

#include <linux/serial.h>
#include <sys/ioctl.h>
#include <termios.h>

#include <array>
#include <fcntl.h>

namespace tidemark {
namespace {

/// Qt leaves parity unchecked, and has the driver drop a damaged byte, which would turn 12.5 into 125.
void markErrors(int port)
{
    termios modes{};
    if (tcgetattr(port, &modes) == 0) {
        modes.c_iflag = (modes.c_iflag & ~tcflag_t{IGNPAR | IGNBRK | BRKINT | ISTRIP}) | INPCK | PARMRK;
        if (tcsetattr(port, TCSANOW, &modes) == 0) {
            return;
        }
    }
    throw systemError("cannot have the port check its bytes");
}

} // namespace

void ErrorMarks::feed(std::string_view bytes, const std::function<void(std::string_view)>& onBytes,
                      const std::function<void()>& onError)
{
    std::string good;
    for (const char byte : bytes) {
        const int markBytes = std::exchange(m_markBytes, 0);
        if (markBytes == 2) {
            onBytes(std::exchange(good, {}));
            onError();
        } else if (byte == (markBytes == 0 ? '\xff' : '\0')) {
            m_markBytes = markBytes + 1;
        } else {
            if (markBytes == 1 && byte != '\xff') { // It was received before the marking began.
                good += '\xff';
            }
            good += byte;
        }
    }
    onBytes(good);
}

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
    std::int64_t overruns = 0;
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
    markErrors(descriptor());
    hasOverrun(); // The driver counts from before the port was opened.
}

SerialPort::~SerialPort() = default;

int SerialPort::descriptor() const
{
    return m_parts->port.handle();
}

bool SerialPort::hasOverrun()
{
    serial_icounter_struct counts{};
    if (ioctl(descriptor(), TIOCGICOUNT, &counts) != 0) {
        return false;
    }
    const std::int64_t overruns = std::int64_t{counts.overrun} + counts.buf_overrun;
    return std::exchange(m_parts->overruns, overruns) != overruns;
}

Descriptor SerialPort::release()
{
    Descriptor kept(fcntl(descriptor(), F_DUPFD_CLOEXEC, 0), "cannot keep the port open");
    termios modes{};
    const bool hasModes = tcgetattr(kept.get(), &modes) == 0;
    m_parts->port.close(); // It puts back the modes that it found.
    if (hasModes) {
        tcsetattr(kept.get(), TCSANOW, &modes);
    }
    return kept;
}

void SerialPort::discardInput()
{
    m_parts->port.clear(QSerialPort::Input);
}

} // namespace tidemark
