#pragma once

#include "engine/formats/format_list.h"
#include "engine/formats/text/line_splitter.h"

namespace tidemark {

/// Whether a message that starts with this line is JSON. It may go on in further lines.
bool startsJsonMessage(std::string_view line);
/// A quick test that saves most messages a detection: false if their first line can only be data.
bool mayBeHeader(std::string_view line);

/// The outcome of a detection.
struct Detection {
    /// Null if the lines are in no format, or if more of them are needed.
    std::unique_ptr<LineParser> parser = nullptr;
    /// Null if there is no parser, or if the parser only refuses rows.
    const Format* format = nullptr;
    /// Whether the column names are usual ones or were asked for, or the format's header is unmistakable.
    bool expected = false;
    /// Why there is no parser, if a format recognised the lines and could not read them.
    std::string cause = {};
};

/// Decides the format of a text for the readers of files, streams and messages. It holds the first lines, from the
/// first that is not blank, and tries the known formats on them. How much evidence is enough depends on the medium.
class FormatDetector {
public:
    /// An absent line is one that was too long to keep.
    using Lines = std::vector<std::optional<std::string>>;
    enum class More { MayCome, No };

    FormatDetector(std::string inputName, ColumnChoice choice, Medium medium);

    /// Throws NotData if the first line of a file or a pipe shows that it cannot be read as text.
    void add(const LineSplitter::Line& line);
    /// Hands over the lines held, for the caller to parse or refuse.
    Lines take();

    bool empty() const { return m_lines.empty(); }
    /// Whether it holds as many lines as a detection may use.
    bool full() const;
    std::size_t heldBytes() const { return m_bytes; }

    /// Chooses a parser for the lines held. A file always gets one once no more lines may come, and a message
    /// only if it starts with a header. Throws InputError if the lines cannot be read, except on a link.
    Detection detect(RowSink& sink, More more) const;
    /// For a line that may pass the limit, of which `start` has come. Gives a parser only if it can take it in parts.
    Detection detectBeforeLongLine(RowSink& sink, std::string_view start) const;
    /// Whether this line alone starts a text with expected column names.
    bool startsNewFormat(std::string_view line) const;

    /// Set while a stream has had binary noise. Noise holds a short number on a line of its own every few hundred
    /// kilobytes, so more evidence is needed then.
    void setNoisy(bool noisy) { m_noisy = noisy; }

    const std::string& inputName() const { return m_inputName; }
    const ColumnChoice& choice() const { return m_choice; }
    Medium medium() const { return m_medium; }

private:
    struct Trial;

    Detection open(RowSink& sink) const;
    bool holdsLoneBracket() const;
    bool looksLikeData(const ColumnError& error) const;
    Trial tryOut() const;
    bool isConvincing(const Trial& trial, More more) const;
    Detection detectIfConvincing(RowSink& sink, More more) const;
    Detection detectInFile(RowSink& sink, More more) const;
    Detection detectInStream(RowSink& sink, More more) const;

    std::string m_inputName;
    ColumnChoice m_choice;
    Medium m_medium;
    Lines m_lines;
    std::size_t m_bytes = 0;
    std::size_t m_comments = 0;
    bool m_noisy = false;
    bool m_started = false;
};

} // namespace tidemark
