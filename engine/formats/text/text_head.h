#pragma once

#include "engine/formats/text/line_parser.h"
#include "engine/formats/text/line_splitter.h"

namespace tidemark {

inline constexpr const char* lineTooLong = "the line is longer than the limit of 16 MiB";
inline constexpr const char* notText =
    "it is not text (tables, JSON lines, netCDF and .npy are read, and bare numbers with --raw)";

/// Whether it has bytes that no text has.
bool isBinary(std::string_view text);

/// Parses a line, and tells the sink if it is bad.
void parseInto(LineParser& parser, RowSink& sink, const LineSplitter::Line& line, std::size_t number);

/// The first lines of a text, from the first that is not blank, held back until they tell its format.
class TextHead {
public:
    using Lines = std::vector<std::optional<std::string>>;

    /// What the lines so far would give.
    struct Trial {
        CountedRows rows;
        Layout layout;
        /// Whether it is NDBC, or has column names that are usual or were asked for.
        bool expected = false;
    };

    /// A banner may be this long, and then fail to be understood.
    static constexpr std::size_t longestBanner = 20;
    /// So many rows make a format sure whatever its names are.
    static constexpr std::size_t severalRows = 3;

    TextHead(std::string inputName, ColumnChoice choice, Medium medium);

    void add(const LineSplitter::Line& line);
    Lines take();

    const Lines& lines() const { return m_lines; }
    std::size_t bytes() const { return m_bytes; }
    bool full() const;
    Medium medium() const { return m_medium; }
    const ColumnChoice& choice() const { return m_choice; }
    const std::string& inputName() const { return m_inputName; }

    /// These two throw InputError.
    std::unique_ptr<LineParser> open(RowSink& sink) const;
    Trial tryOut() const;

private:
    std::string m_inputName;
    ColumnChoice m_choice;
    Medium m_medium;
    Lines m_lines;
    std::size_t m_bytes = 0;
    std::size_t m_comments = 0;
};

} // namespace tidemark
