#pragma once

#include "engine/formats/wire/frames_or_text.h"
#include "engine/sources/live/row_gatherer.h"

namespace tidemark {

/// Room for what one read brings.
class ReadBuffer {
public:
    static constexpr std::size_t bytes = std::size_t{1} << 20;

    std::span<char> all() { return {m_bytes.get(), bytes}; }

private:
    std::unique_ptr<char[]> m_bytes = std::make_unique_for_overwrite<char[]>(bytes);
};

/// One stream of lines or frames, such as a connection. What it is fed is delivered before the call returns.
class ByteStream {
public:
    /// `name` is for messages, and `station` for rows that name none.
    ByteStream(std::string name, const std::string& station, const ColumnChoice& choice, Medium medium,
               RowGatherer& rows);

    void feed(std::string_view bytes);
    /// Feeds what can be read now, which may be no bytes, and returns it; nothing at the end. Throws LinkError.
    std::optional<std::string_view> readFrom(int descriptor, ReadBuffer& buffer);
    /// Reads until the end, or until a LinkError, and finishes. Throws Stopped.
    void readToEnd(int descriptor, const Stop& stop);
    /// On a link, another stream may follow.
    void finish();
    /// For when the source stops. An unfinished line has not been received.
    void stop();
    /// Counts what it holds as one bad row.
    void refuse(std::string_view cause);

    const std::string& name() const { return m_name; }
    std::size_t heldBytes() const { return m_reader.heldBytes(); }

private:
    void deliverAfter(const std::function<void()>& read);

    std::string m_name;
    RowGatherer& m_rows;
    FramesOrText m_reader;
    std::size_t m_position = 0;
};

} // namespace tidemark
