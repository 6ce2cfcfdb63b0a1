#pragma once

#include "engine/formats/records/pair_parser.h"

#include <set>

namespace tidemark {

/// False if the line is rather a station and its reading, as "rack:1,20" is. `pairs` is the line once it is split.
bool mayBePairs(std::string_view line, const PairLine& pairs, const ColumnChoice& choice);

/// Weighs whether the first lines of an input are of a format.
class PairEvidence {
public:
    PairEvidence(const ParserSetup& setup, const PairFormat& format);

    bool convinces() const;
    /// Throws ColumnError if all lines are like "count:1,204", and no option says how they are meant.
    void refuseIfUnclear() const;
    /// The first lines, with those that a string spans joined.
    std::span<const std::string_view> head() const { return m_head; }

    ColumnNames fields;
    ColumnNames numbers;

private:
    void joinStrings();
    void add(const PairLine& line);
    bool isUnclear() const { return m_unclearLines == m_lines; }

    const ParserSetup& m_setup;
    std::vector<std::string_view> m_head;
    std::deque<std::string> m_joined;
    std::size_t m_lines = 0;
    std::size_t m_unclearLines = 0;
    std::string_view m_firstUnclear;
    std::size_t m_othersAfter = 0;
    std::vector<std::string_view> m_otherTexts;
    std::set<std::string> m_shapes;
    /// Whether two lines have the same names, as those of a banner do not.
    bool m_recurs = false;
    bool m_distinct = false;
};

} // namespace tidemark
