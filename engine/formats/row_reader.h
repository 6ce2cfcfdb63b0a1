#pragma once

#include "engine/formats/text/line_parser.h"

namespace tidemark {

/// Turns bytes, cut anywhere, into rows for a sink.
/// Its functions throw InputError with the cause alone, for the caller to say which input it was.
class RowReader {
public:
    virtual ~RowReader() = default;

    virtual void feed(std::string_view bytes) = 0;
    virtual void finish() = 0;
    /// For a stream that is left before its end: reads the whole lines that have been held back.
    virtual void stop() {}

    /// Null until the format is known.
    virtual const Layout* layout() const = 0;
    /// Lines or frames.
    virtual std::size_t linesRead() const = 0;
    /// The memory that unfinished lines or frames take.
    virtual std::size_t heldBytes() const = 0;
};

} // namespace tidemark
