#pragma once

#include "engine/formats/numbers/accounting_signs.h"
#include "engine/formats/numbers/mark_evidence.h"
#include "engine/formats/numbers/missing_codes.h"
#include "engine/formats/numbers/short_number.h"
#include "engine/formats/row.h"

namespace tidemark {

/// The decimal mark that text of some kind usually has.
enum class UsualMark {
    Point,
    /// As between semicolons.
    Comma,
    /// As between tabs.
    Either,
};

/// For the cells of a table.
constexpr UsualMark usualMarkBetween(char separator)
{
    if (separator == ';') {
        return UsualMark::Comma;
    }
    return separator == '\t' ? UsualMark::Either : UsualMark::Point;
}

/// Reads the numbers of one input from their text.
///
/// A number that can be read in only one way is read so. One like 1,204 is read as the options say, or else as the
/// input's other numbers show.
class NumberReader {
public:
    NumberReader(const ColumnChoice& choice, Medium medium, UsualMark usual = UsualMark::Point);

    /// Looks at a reading that will be read later.
    void preview(std::string_view cell);
    /// Looks at a cell of another column. That is weaker evidence, since it may be a version or a list.
    void previewOther(std::string_view cell) { m_nearby.add(cell); }

    /// Returns nothing for text that is no number, and NaN for a gap or a declared code. If the decimal mark is
    /// unclear, it throws InputError for a file or a pipe, and otherwise BadRow.
    std::optional<double> read(std::string_view cell)
    {
        double value = 0;
        if (!readNumber(cell, value)) [[unlikely]] {
            return readWritten(trimmed(cell));
        }
        if (m_watchesPoints) {
            value = settlePlain(cell, value);
        }
        return unlessDeclared(value);
    }

    /// A quicker way to what read() gives, for the usual cell. Nothing if read() must look at the cell.
    [[gnu::always_inline]] std::optional<float> readShort(std::string_view cell) const
    {
        const bool commas = m_watchesPoints && hasSureCommas();
        const std::optional<ShortNumber> number =
            m_missing.anyNumbers() ? std::nullopt : ShortNumber::read(cell, commas ? ',' : '.');
        const bool isClear = number && (!m_watchesPoints || commas || (m_seen.hundreds && !number->hasMark));
        return isClear ? std::optional(number->value) : std::nullopt;
    }

    /// For a number whose format fixes the decimal mark, such as one in JSON that is not in quotes.
    double unlessDeclared(double value) const
    {
        return m_missing.has(value) ? std::numeric_limits<double>::quiet_NaN() : value;
    }

    bool hasDecimalCommas() const { return m_given == ',' || (m_given == 0 && m_seen.comma); }

private:
    /// The first ambiguous number that was read without proof. Later evidence must agree.
    struct Assumption {
        std::string cell;
        char mark = 0;
        bool decimal = false;
    };

    /// Whether a comma is the decimal mark, and no further number without a point could change how another is read.
    bool hasSureCommas() const
    {
        return m_seen.comma && m_given != '.' && !m_assumed && (m_usual != UsualMark::Point || m_seen.hundreds);
    }
    bool isCollecting() const { return m_survey != nullptr && !m_survey->readAhead; }
    MarkEvidence& seen() { return isCollecting() ? m_survey->collected[m_variable] : m_seen; }
    double settlePlain(std::string_view cell, double value);
    std::optional<double> readWritten(std::string_view cell);
    std::optional<double> readWithMarks(std::string_view cell);
    bool isDecimal(char mark, std::string_view cell);
    void readAhead();
    std::optional<bool> guessIfDecimal(char mark) const;
    void checkAssumption(std::string_view cell, const MarkEvidence& before);
    [[noreturn]] void refuse(const std::string& cause) const;

    MissingCodes m_missing;
    Medium m_medium;
    UsualMark m_usual;
    /// The mark that the options name, or 0.
    char m_given = 0;
    /// False once a point is sure to be read as the decimal mark, so that plain numbers need no second look.
    bool m_watchesPoints;
    /// Null where the input cannot be read ahead.
    MarkSurvey* m_survey;
    /// The one variable whose numbers it reads, if it has a name.
    std::string m_variable;
    bool m_hasReadAhead = false;
    bool m_sawOnlyPart = false;
    MarkEvidence m_seen;
    /// That of other columns and files.
    MarkEvidence m_nearby;
    std::optional<Assumption> m_assumed;
    AccountingSigns m_signs;
};

} // namespace tidemark
