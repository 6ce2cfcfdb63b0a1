#include "engine/sources/live/byte_stream.h"

#include "engine/core/input_error.h"
#include "engine/formats/text/line_parts.h"
#include "engine/net/descriptor.h"
#include "engine/net/link_error.h"

#include <sys/stat.h>

namespace tidemark {
namespace {

/// A pipe does not tell whether its writer has finished or broken off. So a last line without its ending is judged by
/// how the writer has behaved.
class WriterHabits {
public:
    void wrote(std::string_view bytes)
    {
        if (bytes.empty()) {
            return;
        }
        if (std::exchange(m_paused, false) && m_bytes > 0) {
            ++(m_atLineEnd ? m_pausesAfterLines : m_pausesInLines);
        }
        m_bytes += bytes.size();
        m_atLineEnd = bytes.ends_with('\n') || bytes.ends_with('\r');
    }

    void paused() { m_paused = true; }

    /// One that ends each line before it waits for the next would have ended the last one too. A pause or two,
    /// as after a header, is no habit.
    bool mayHaveBrokenOff() const { return isWholeBlocks(m_bytes) || m_pausesAfterLines > m_pausesInLines + 2; }

private:
    std::size_t m_bytes = 0;
    std::size_t m_pausesAfterLines = 0;
    std::size_t m_pausesInLines = 0;
    bool m_paused = false;
    bool m_atLineEnd = false;
};

bool isRegularFile(int descriptor)
{
    struct stat file{};
    return fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode);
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
    if (handover::isPossible() && !m_reader.unfinishedFrame()) {
        m_context.add(bytes, m_reader.layout());
    }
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
        readSome(descriptor, buffer.all().subspan(m_position % alignof(double)));
    if (bytes && !bytes->empty()) {
        feed(*bytes);
    }
    return bytes;
}

void ByteStream::readToEnd(int descriptor, const StopCheck& stop)
{
    ReadBuffer buffer;
    WriterHabits writer;
    try {
        for (bool open = true; open;) {
            if (!waitToRead(descriptor, pollInterval)) {
                writer.paused();
            } else if (const std::optional<std::string_view> bytes = readFrom(descriptor, buffer)) {
                writer.wrote(*bytes);
            } else {
                open = false;
            }
            throwIfStopped(stop); // Also at the end: Ctrl+C ends a pipe's writer too, perhaps in the middle of a line.
        }
    } catch (const LinkError&) {
        breakOff();
        throw;
    } catch (const Stopped&) {
        stopAndLeave(m_name, descriptor);
        throw;
    }
    if (writer.mayHaveBrokenOff() && !isRegularFile(descriptor)) {
        breakOff();
    } else {
        finish();
    }
}

void ByteStream::breakOff()
{
    m_position = 0;
    m_context.endStream();
    m_rows.begin({m_name}, 0);
    deliverAfter([this] { m_reader.breakOff(); });
}

void ByteStream::finish()
{
    m_position = 0;
    m_context.endStream();
    m_rows.begin({m_name}, 0);
    deliverAfter([this] { m_reader.finish(); });
}

void ByteStream::stop()
{
    m_rows.begin({m_name}, 0);
    deliverAfter([this] { m_reader.stop(); });
}

void ByteStream::stopAndLeave(const std::string& key, int descriptor, std::vector<std::string> more)
{
    stop();
    if (handover::isUnderWay()) {
        const std::optional<std::string_view> frame = m_reader.unfinishedFrame();
        more.push_back(frame ? "" : m_context.lines());
        more.emplace_back(frame.value_or(m_context.unfinishedLine()));
        handover::leave(key, descriptor, std::move(more));
    }
}

void ByteStream::goOnFrom(const handover::Item& item)
{
    {
        const RowGatherer::Ignoring ignoring(m_rows);
        feed(item.texts.at(item.texts.size() - 2));
        stop();
    }
    feed(item.texts.back());
}

std::optional<Descriptor> ByteStream::takeOver()
{
    std::vector<handover::Item> items = handover::take(m_name);
    if (items.empty()) {
        return std::nullopt;
    }
    goOnFrom(items.front());
    return std::move(items.front().descriptor);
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
