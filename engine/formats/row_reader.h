#pragma once

#include "engine/formats/row.h"

#include <functional>

namespace tidemark {

/// Receives the share of a file that has been read, from 0 to 1, and returns whether to go on reading.
using KeepReading = std::function<bool(double share)>;

/// Turns bytes, cut anywhere, into rows for a sink.
/// Its functions throw InputError with the cause alone; the caller adds the input's name.
class RowReader {
public:
    virtual ~RowReader() = default;

    virtual void feed(std::string_view bytes) = 0;
    virtual void finish() = 0;
    /// Called when a stream is abandoned before its end. Reads the complete lines that have been held back.
    virtual void stop() {}

    /// Null until the format is known.
    virtual const Layout* layout() const = 0;
    /// The number of lines or frames read so far.
    virtual std::size_t linesRead() const = 0;
    /// The memory that unfinished lines or frames take.
    virtual std::size_t heldBytes() const = 0;
};

} // namespace tidemark
