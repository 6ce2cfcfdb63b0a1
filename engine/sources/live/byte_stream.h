#pragma once

#include "engine/formats/wire/frames_or_text.h"
#include "engine/net/handover.h"
#include "engine/sources/live/row_gatherer.h"
#include "engine/sources/live/stream_context.h"

namespace tidemark {

/// The buffer for one read from a descriptor.
class ReadBuffer {
public:
    static constexpr std::size_t bytes = std::size_t{1} << 20;

    std::span<char> all() { return {m_bytes.get(), bytes}; }

private:
    std::unique_ptr<char[]> m_bytes = std::make_unique_for_overwrite<char[]>(bytes);
};

/// One stream of lines or frames, such as a connection. Each call delivers its updates before it returns.
class ByteStream {
public:
    /// `name` starts the messages about bad rows. `station` is given to rows that name no station. If there is a
    /// `filter`, the rows go to it, and it passes them on to `rows`.
    ByteStream(std::string name, const std::string& station, const ColumnChoice& choice, Medium medium,
               RowGatherer& rows, RowSink* filter = nullptr);

    void feed(std::string_view bytes);
    /// Feeds and returns the bytes that can be read now, or returns nullopt at the end. Throws LinkError.
    std::optional<std::string_view> readFrom(int descriptor, ReadBuffer& buffer);
    /// Reads until the end or a LinkError, and ends the stream in either case. Throws Stopped.
    void readToEnd(int descriptor, const StopCheck& stop);
    /// Ends the stream. On a link, the next connection may then be fed to the same object.
    void finish();
    /// Ends the stream because the source is stopping. An unfinished line does not count as received.
    void stop();
    /// Like stop(). In a handover it also leaves the descriptor, which may be -1, and what a new reader would need.
    /// `more` are texts of the caller's own.
    void stopAndLeave(const std::string& key, int descriptor, std::vector<std::string> more = {});
    /// Goes on where the stream that left this item had stopped.
    void goOnFrom(const handover::Item& item);
    /// The same for the item that readToEnd() has left, if there is one. Returns its descriptor.
    std::optional<Descriptor> takeOver();
    /// Counts the unfinished line or frame as one bad row.
    void refuse(std::string_view cause);
    /// Bytes are lost or damaged at this point, so the line or frame that is under way will be a bad row.
    void spoil(std::string_view cause);

    const std::string& name() const { return m_name; }
    std::size_t heldBytes() const { return m_reader.heldBytes(); }

private:
    /// Like finish(), but a last line without its ending is a bad row even on a pipe.
    void breakOff();
    void deliverAfter(const std::function<void()>& read);

    std::string m_name;
    RowGatherer& m_rows;
    FramesOrText m_reader;
    std::size_t m_position = 0;
    /// It is kept only if there may be a handover.
    StreamContext m_context;
};

} // namespace tidemark
