#include "engine/sources/live/byte_stream.h"

#include "engine/core/input_error.h"
#include "engine/net/descriptor.h"
#include "engine/net/link_error.h"

#include <sys/stat.h>

namespace tidemark {
namespace {

/// A pipe does not tell whether its writer has finished or died. But one that buffers its output, as C's stdio does,
/// writes whole blocks until it finishes.
bool writerMayHaveDied(int descriptor, std::size_t bytesRead)
{
    constexpr std::size_t blockBytes = 4096;
    struct stat file{};
    return bytesRead % blockBytes == 0 && fstat(descriptor, &file) == 0 && !S_ISREG(file.st_mode);
}

} // namespace

ByteStream::ByteStream(std::string name, const std::string& station, const ColumnChoice& choice, Medium medium,
                       RowGatherer& rows, RowSink* filter)
    : m_name(std::move(name)), m_rows(rows), m_reader(station, choice, medium, filter != nullptr ? *filter : rows)
{
}

void ByteStream::feed(std::string_view bytes)
{
    m_position += bytes.size();
    m_rows.begin({m_name}, bytes.size());
    deliverAfter([&] { m_reader.feed(bytes); });
}

void ByteStream::deliverAfter(const std::function<void()>& read)
{
    try {
        read();
    } catch (const InputError&) {
        m_rows.flush();
        throw;
    }
    m_rows.describe(m_reader.layout());
    m_rows.flush();
}

std::optional<std::string_view> ByteStream::readFrom(int descriptor, ReadBuffer& buffer)
{
    // The offset keeps frames' readings aligned wherever a read has ended, so that they can be used in place.
    const std::optional<std::string_view> bytes =
        readSome(descriptor, buffer.all().subspan(m_position % alignof(float)));
    if (bytes && !bytes->empty()) {
        feed(*bytes);
    }
    return bytes;
}

void ByteStream::readToEnd(int descriptor, const StopCheck& stop)
{
    ReadBuffer buffer;
    try {
        do {
            throwIfStopped(stop);
        } while (!waitToRead(descriptor, pollInterval) || readFrom(descriptor, buffer));
        throwIfStopped(stop); // Ctrl+C also ends the writer of a pipe, perhaps in the middle of a line.
    } catch (const LinkError&) {
        breakOff();
        throw;
    } catch (const Stopped&) {
        this->stop();
        throw;
    }
    if (writerMayHaveDied(descriptor, m_position)) {
        breakOff();
    } else {
        finish();
    }
}

void ByteStream::breakOff()
{
    m_position = 0;
    m_rows.begin({m_name}, 0);
    deliverAfter([this] { m_reader.breakOff(); });
}

void ByteStream::finish()
{
    m_position = 0;
    m_rows.begin({m_name}, 0);
    deliverAfter([this] { m_reader.finish(); });
}

void ByteStream::stop()
{
    m_rows.begin({m_name}, 0);
    deliverAfter([this] { m_reader.stop(); });
}

void ByteStream::refuse(std::string_view cause)
{
    m_rows.begin({m_name}, 0);
    m_rows.badRow(m_reader.linesRead() + 1, cause);
}

void ByteStream::spoil(std::string_view cause)
{
    m_rows.begin({m_name}, 0);
    deliverAfter([&] { m_reader.spoil(cause); });
}

} // namespace tidemark
