#pragma once

#include "engine/core/input_error.h"
#include "engine/formats/row_reader.h"
#include "engine/formats/text/line_parser.h"

namespace tidemark {

/// A file that cannot be unpacked in the memory that is allowed.
class NoRoomToRead : public InputError {
public:
    NoRoomToRead(const std::string& message, Layout layout) : InputError(message), m_layout(std::move(layout)) {}

    const Layout& layout() const { return m_layout; }

private:
    Layout m_layout;
};

/// One entry of the list of formats. A binary format has `hasSignature`, and a text format has `openParser`. Formats
/// that are recognised only in order to explain why they are not read are in signatures.h.
struct Format {
    using Test = bool(std::string_view);
    /// Throws NoRoomToRead if it would need more than `roomBytes` beyond its usual buffers.
    using ReadFile = Layout(const std::string& path, const std::string& inputName, const ColumnChoice& choice,
                            RowSink& sink, const KeepReading& keepReading, std::size_t roomBytes);

    /// What the data consists of, which selects the reader.
    enum class Content {
        Lines,
        Frames,
        /// Binary numbers that are played straight from the file.
        Samples,
        /// A structure that `readFile` opens by its path.
        Container,
    };

    /// What shows that a live stream is in a text format, when its column names are not the expected ones.
    enum class Evidence {
        SeveralRows,
        OneRow,
        /// The format's header is unmistakable, whatever names it has.
        Header,
    };

    Content content = Content::Lines;
    Test* hasSignature = nullptr;
    ReadFile* readFile = nullptr;

    OpenParser* openParser = nullptr;
    Evidence evidence = Evidence::SeveralRows;
    /// Whether each record names its own fields, so that there is no header to remember.
    bool namesFields = false;
    /// Set if a line also shows whether it is complete. It recognises such a line.
    Test* isSelfDescribingLine = nullptr;
};

/// All formats, in the order in which they are tried.
std::span<const Format> knownFormats();
/// The text format that this line shows by itself, as a JSON object does, or null.
const Format* formatOfLine(std::string_view line);
/// The binary format whose signature these bytes start with, or null.
const Format* formatOfSignature(std::string_view start);

inline constexpr const char* notText =
    "it is not text (nor of a binary format that is known; bare numbers are read with --raw)";

/// Whether the text has control bytes that no text format allows.
bool isBinary(std::string_view text);

} // namespace tidemark
