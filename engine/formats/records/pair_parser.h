#pragma once

#include "engine/formats/text/line_parser.h"

#include <deque>

namespace tidemark {

/// A line as a flat list of names and values.
struct PairLine {
    struct Pair {
        std::string_view name;
        std::string_view text;
        /// False for a tag, a word or a boolean, none of which is taken for the readings unasked.
        bool isNumber = false;
    };

    void clear();
    /// Keeps a text that is not in the line as it stands, until clear().
    std::string_view keep(std::string text) { return m_kept.emplace_back(std::move(text)); }

    std::vector<Pair> pairs;
    std::optional<Time> stamp;
    /// Whether a line of a banner is unlikely to look like this one.
    bool isDistinct = false;
    /// Whether it is one pair such as "count:1,204", and so may as well be the station "count:1" and its reading.
    bool mayNameStation = false;
    /// Whether a line that cannot be split ends inside a string, which the next line may continue.
    bool endsInString = false;
    /// Something about the line that the user should be told once.
    const char* note = nullptr;

private:
    std::deque<std::string> m_kept;
};

/// A format whose lines are such lists.
struct PairFormat {
    const char* name;
    /// Receives a trimmed line that is not empty. Returns false if it is not of the format.
    bool (*split)(std::string_view line, PairLine& into);
    /// How a line looks, for a message.
    const char* example;
    /// Set if the format has series and times of its own: the pair that is the station unless the user names one.
    const char* seriesKey = nullptr;

    /// Like `split`, but clears `into` first, and is false for a remark.
    bool splitLine(std::string_view line, PairLine& into) const;
};

extern const PairFormat labelledLines;
extern const PairFormat lineProtocol;

/// Whether a trimmed line is empty or a comment.
bool isRemarkLine(std::string_view line);
/// Null unless the head shows the format, and is no table or banner. Throws ColumnError.
std::unique_ptr<LineParser> openPairParser(const ParserSetup& setup, const PairFormat& format);
/// Line protocol, labelled lines, or null.
const PairFormat* pairFormatOf(std::string_view line, const ColumnChoice& choice);

} // namespace tidemark
