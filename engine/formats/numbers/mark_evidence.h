#pragma once

#include "engine/formats/numbers/written_number.h"

#include <functional>
#include <map>
#include <string>

namespace tidemark {

/// What some numbers show of their decimal mark. A number is ambiguous if it is like 1.204 or 1,204.
struct MarkEvidence {
    /// These two return whether the number is ambiguous. A plain one is one that readNumber() takes.
    bool addPlain(std::string_view cell);
    bool add(std::string_view cell, const WrittenNumber& number);
    /// For any text.
    void add(std::string_view cell);
    void add(const MarkEvidence& more);

    bool showsAMark() const { return point || comma; }
    bool shows(char mark) const { return mark == '.' ? point : comma; }
    /// Whether whole numbers stand beside the ambiguous ones as they would if all were counts: 998 beside 1.204, or 37
    /// beside 15.320.
    bool suggestsCounts() const { return hundreds || (tens && trailingZero); }

    /// Some number can be read only with this decimal mark.
    bool point = false;
    bool comma = false;
    /// Such a number has the other mark between its thousands.
    bool grouped = false;

    bool ambiguousPoint = false;
    bool ambiguousComma = false;
    /// An ambiguous number ends in 0.
    bool trailingZero = false;
    /// There is a whole number of two digits.
    bool tens = false;
    /// There is one of three, or a number of 100 or more with a decimal comma.
    bool hundreds = false;
};

/// By variable. The name is empty without --variables.
using MarksOfVariables = std::map<std::string, MarkEvidence>;

/// Lets the reader of a file look beyond the row that it is at.
struct MarkSurvey {
    struct Findings {
        MarkEvidence file;
        /// That of the folder's other files, if the file shows no mark.
        MarkEvidence others;
        /// Reading was stopped early, so the lack of evidence proves nothing.
        bool partial = false;
    };

    /// Reads the file until a number shows the mark. It is empty in the reader that does this reading.
    std::function<Findings(const std::string& variable)> readAhead;
    /// Where that reader puts what it sees.
    MarksOfVariables collected = {};
};

} // namespace tidemark
