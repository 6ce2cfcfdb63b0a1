#include "engine/core/text.h"
#include "engine/formats/text/bare_parser.h"
#include "engine/formats/wire/frame.h"
#include "engine/net/descriptor.h"
#include "engine/net/link_error.h"
#include "engine/net/serial_port.h"
#include "engine/sources/live/byte_stream.h"
#include "engine/sources/live/live_source.h"

#include <fmt/format.h>

namespace tidemark {
namespace {

/// A device that is sending when the port opens may be in the middle of a line. The end of "b12,3.5" still parses as a
/// bare line, so a first bare line is skipped. Lines of other kinds show whether they are whole.
void readFirstLine(int port, ByteStream& stream, const StopCheck& stop)
{
    constexpr std::chrono::milliseconds quiet{30}; // USB adapters pass bytes on every 16 ms.
    if (!waitToRead(port, quiet)) {
        return;
    }
    ReadBuffer buffer;
    std::string start;
    while (start.find_first_of("\r\n") == std::string::npos && start.find(frameStart) == std::string::npos &&
           start.size() < ReadBuffer::bytes) {
        throwIfStopped(stop);
        const std::optional<std::string_view> bytes =
            waitToRead(port, pollInterval) ? readSome(port, buffer.all()) : "";
        if (!bytes) {
            break;
        }
        start += *bytes;
    }
    if (const std::string line = start.substr(0, start.find_first_of("\r\n")); isBareLine(line)) {
        stream.refuse(inQuotes(line) + " was under way when the port opened, so it may have lost its start");
        start.erase(0, line.size());
    }
    stream.feed(start);
}

class SerialSource final : public LiveSource {
public:
    SerialSource(const SourceSpec& spec, const SerialSettings& settings)
        : LiveSource(spec, fmt::format("Check that the device sends lines, at {} baud.", settings.baud)),
          m_settings(settings)
    {
    }

private:
    void receive(LiveOutput& output) override
    {
        RowGatherer rows(output);
        ByteStream stream(output.title(), output.title(), spec().columns, Medium::Link, rows);
        const auto attempt = [&] {
            const SerialPort port(m_settings);
            readFirstLine(port.descriptor(), stream, output.stop());
            output.reportLink(LinkEventKind::Up, fmt::format("connected at {} baud", m_settings.baud));
            stream.readToEnd(port.descriptor(), output.stop());
            throw LinkError("the port has gone");
        };
        keepTrying(output, attempt, Backoff(std::chrono::seconds(1)));
    }

    SerialSettings m_settings;
};

} // namespace

std::unique_ptr<Source> createSerialSource(const SourceSpec& spec)
{
    return std::make_unique<SerialSource>(spec, SerialSettings(Url::parse(spec.inputs.front())));
}

} // namespace tidemark
