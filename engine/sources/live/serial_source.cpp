#include "engine/core/text.h"
#include "engine/formats/text/bare_parser.h"
#include "engine/formats/text/line_parts.h"
#include "engine/formats/wire/frame.h"
#include "engine/net/descriptor.h"
#include "engine/net/link_error.h"
#include "engine/net/serial_port.h"
#include "engine/sources/live/byte_stream.h"
#include "engine/sources/live/live_source.h"

#include <QByteArrayView>

#include <fmt/format.h>

namespace tidemark {
namespace {

/// Feeds a stream with the good bytes of one open port.
class PortReader {
public:
    /// `isTable` says that the first line may be read by its columns: by number, or under an earlier connection's
    /// header.
    PortReader(SerialPort& port, ByteStream& stream, LiveOutput& output, bool isTable, bool isTakenOver)
        : m_port(port), m_stream(stream), m_output(output), m_isTable(isTable),
          m_inFirstLine(!isTakenOver && waitToRead(port.descriptor(), quiet))
    {
    }

    /// Ends the stream, and throws LinkError or Stopped.
    [[noreturn]] void readToEnd()
    {
        try {
            while (true) {
                throwIfStopped(m_output.stop());
                if (waitToRead(m_port.descriptor(), pollInterval)) {
                    readOnce();
                }
            }
        } catch (const LinkError&) {
            m_stream.feed(m_start);
            m_stream.finish();
            throw;
        } catch (const Stopped&) {
            m_stream.stopAndLeave(m_stream.name(), handover::isUnderWay() ? m_port.release().get() : -1);
            throw;
        }
    }

private:
    /// USB adapters pass bytes on every 16 ms.
    static constexpr std::chrono::milliseconds quiet{30};

    std::string_view receive()
    {
        const std::optional<std::string_view> bytes = readSome(m_port.descriptor(), m_buffer.all());
        if (!bytes) {
            throw LinkError("the port has gone");
        }
        return *bytes;
    }

    void readOnce()
    {
        const std::string_view bytes = receive();
        if (m_port.hasOverrun()) {
            dropWaiting(std::string(bytes));
            return;
        }
        m_marks.feed(
            bytes, [this](std::string_view good) { feed(good); },
            [this] { spoil("a byte has a parity or framing error; check the cable, baud= and parity="); });
    }

    /// The driver does not say where bytes are missing, so none of those that it holds can be trusted.
    void dropWaiting(std::string bytes)
    {
        const Instant limit = WallClock::now() + pollInterval;
        while (WallClock::now() < limit && waitToRead(m_port.descriptor(), std::chrono::milliseconds(1))) {
            bytes += receive();
        }
        m_port.hasOverrun();
        m_port.discardInput();
        m_marks = {};
        const QByteArrayView waiting(bytes);
        const qsizetype frames = waiting.count(QByteArrayView(frameEnd));
        m_output.dropped(std::max<qsizetype>(frames > 0 ? frames : waiting.count('\n'), 1),
                         "the port lost bytes that were not read in time; use flow=hardware or a lower baud=");
        spoil("the port has lost a part of it");
    }

    void spoil(std::string_view cause)
    {
        m_inFirstLine = false;
        m_stream.feed(std::exchange(m_start, {}));
        m_stream.spoil(cause);
    }

    /// A device that is sending when the port opens may be in the middle of a line. So a first line is skipped unless
    /// it shows that it is whole.
    void feed(std::string_view bytes)
    {
        if (!m_inFirstLine) {
            m_stream.feed(bytes);
            return;
        }
        m_start += bytes;
        const std::size_t end = std::min(m_start.find_first_of("\r\n"), m_start.find(frameStart));
        if (end == std::string::npos && m_start.size() < ReadBuffer::bytes) {
            return;
        }
        if (const std::string line = m_start.substr(0, end);
            isBareLineWithUnits(line) || (m_isTable && mayBeEndOfRow(line))) {
            m_stream.refuse(inQuotes(line) + " was under way when the port opened, so it may have lost its start");
            m_start.erase(0, line.size());
        }
        m_inFirstLine = false;
        m_stream.feed(std::exchange(m_start, {}));
    }

    SerialPort& m_port;
    ByteStream& m_stream;
    LiveOutput& m_output;
    bool m_isTable;
    bool m_inFirstLine;
    /// The first line, until it is whole.
    std::string m_start;
    ErrorMarks m_marks;
    ReadBuffer m_buffer;
};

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
            const std::optional<Descriptor> kept = stream.takeOver();
            SerialPort port(m_settings);
            PortReader reader(port, stream, output, output.delivered() > 0 || choosesByNumber(spec().columns),
                              kept.has_value());
            output.reportLink(LinkEventKind::Up, fmt::format("connected at {} baud", m_settings.baud));
            reader.readToEnd();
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
