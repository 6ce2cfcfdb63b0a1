// Lines as sketches print them for Arduino's Serial Plotter: "temp:21.5,hum:48", or "Temp = 21.5 C  Humidity = 48 %".

#include "engine/core/digits.h"
#include "engine/core/text.h"
#include "engine/formats/numbers/written_number.h"
#include "engine/formats/records/pair_parser.h"
#include "engine/formats/time/date_text.h"
#include "engine/formats/units/unit_text.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace tidemark {
namespace {

constexpr std::string_view pairSeparators = ",;|\t";

bool startsWithDigit(std::string_view text)
{
    return hasDigitAt(text, 0);
}

bool isLabel(std::string_view text)
{
    constexpr std::size_t longest = 64;
    const auto isLetter = [](unsigned char c) { return std::isalpha(c) != 0 || c == '_' || c >= 0x80; };
    return !text.empty() && text.size() <= longest && isLetter(text.front()) &&
           text.find_first_of(",;|\t\"{}") == std::string_view::npos;
}

/// How much of the text is a number. Zero if it is none, or is followed by more than a unit, as "0x1f" and "1.2.3" are.
std::size_t numberLength(std::string_view text)
{
    if (double number = 0; readNumber(text, number)) {
        return text.size();
    }
    const std::size_t sign = text.starts_with("\u2212") ? 3 : 0;
    const std::size_t end = std::min(text.find_first_not_of("+-.0123456789", sign), text.size());
    const std::string_view unit = text.substr(end);
    const bool isUnit = unit.find_first_of(":=01456789") == std::string_view::npos && !unit.starts_with('x');
    return isUnit && parseNumber(text.substr(sign, end - sign)) ? end : 0;
}

class LabelledLine {
public:
    LabelledLine(std::string_view line, PairLine& into) : m_rest(line), m_line(into) {}

    bool split()
    {
        dropMonitorClock();
        takeLeadingTime();
        if (m_rest.starts_with('>')) {
            return splitTeleplot(m_rest.substr(1));
        }
        while (!m_rest.empty() && !onlyStatusIsLeft()) {
            if (!takePair()) {
                return false;
            }
            m_commasSeparate = m_commasSeparate || m_rest.starts_with(',');
            skip(" ,;|\t");
        }
        const auto numbers = std::ranges::count_if(m_line.pairs, &PairLine::Pair::isNumber);
        m_line.isDistinct = numbers > 1;
        return numbers > 0;
    }

private:
    void skip(std::string_view characters)
    {
        m_rest.remove_prefix(std::min(m_rest.find_first_not_of(characters), m_rest.size()));
    }
    std::string_view nextWord() const { return m_rest.substr(0, m_rest.find_first_of(" ,;|\t")); }

    std::string_view takeWord()
    {
        const std::string_view word = nextWord();
        m_rest.remove_prefix(word.size());
        skip(" ");
        return word;
    }

    /// As in "temp:21.5,hum:48,OK".
    bool onlyStatusIsLeft() const
    {
        return m_line.pairs.size() > 1 && m_line.pairs.back().isNumber &&
               std::ranges::all_of(m_rest, [](unsigned char c) { return std::isalpha(c) != 0; });
    }

    /// The Serial Monitor can put "12:00:00.123 -> " before each line.
    void dropMonitorClock()
    {
        const std::size_t arrow = startsWithDigit(m_rest) ? m_rest.find(" -> ") : std::string_view::npos;
        if (arrow != std::string_view::npos && looksLikeClock(m_rest.substr(0, arrow))) {
            m_rest = trimmed(m_rest.substr(arrow + 4));
            m_line.note = "the time of day before each line has no date, so it is not used";
        }
    }

    /// Loggers put "2026-01-31 12:00:00" before each line, some in brackets.
    void takeLeadingTime()
    {
        const std::string_view line = m_rest;
        const bool bracketed = m_rest.starts_with('[');
        m_rest.remove_prefix(bracketed ? 1 : 0);
        std::string_view time;
        if (startsWithDigit(m_rest) && bracketed) {
            time = m_rest.substr(0, m_rest.find(']'));
            m_rest.remove_prefix(std::min(time.size() + 1, m_rest.size()));
        } else if (startsWithDigit(m_rest)) {
            time = takeWord();
            time = looksLikeClock(nextWord()) ? std::string_view(time.begin(), takeWord().end()) : time;
        }
        if (time.find(':') == std::string_view::npos || !looksLikeDate(time)) {
            m_rest = line;
            return;
        }
        m_commasSeparate = m_rest.starts_with(',');
        skip(" ,;|\t->");
        m_line.pairs.push_back({"time", time});
    }

    /// Joins the parts of "21,5", where what surrounds them shows that the comma separates nothing.
    std::string_view withDecimals(std::string_view whole)
    {
        const auto isWhole = [](std::string_view text) {
            return text.find_first_not_of("+-0123456789") == std::string_view::npos;
        };
        if (m_commasSeparate || !m_rest.starts_with(',') || m_rest.data() != whole.data() + whole.size() ||
            !startsWithDigit(m_rest.substr(1)) || !isWhole(whole)) {
            return whole;
        }
        if (const std::string_view all(whole.begin(), m_rest.end());
            m_line.pairs.empty() && m_rest.find_first_not_of("0123456789,.") == std::string_view::npos &&
            WrittenNumber(all).isNumber()) {
            m_line.mayNameStation = true;
            m_rest.remove_prefix(m_rest.size());
            return all;
        }
        const std::size_t end = std::min(m_rest.find_first_not_of("0123456789", 1), m_rest.size());
        const std::string_view after = m_rest.substr(end);
        const bool alone = after.empty() && m_line.pairs.empty();
        const bool startsLabel = after.find_first_of(":=") < after.find_first_of(" ;|\t");
        if (alone || startsLabel || after.starts_with(',') || after.starts_with('.')) {
            return whole;
        }
        m_rest = after;
        return {whole.data(), whole.size() + end};
    }

    /// The forms are "name:value" and "name:milliseconds:value". "§unit" and "|flags" may follow.
    bool splitTeleplot(std::string_view text)
    {
        text = text.substr(0, text.find('|'));
        constexpr std::string_view unitMark = "\u00a7";
        const std::size_t unit = text.find(unitMark);
        const std::string_view point = text.substr(0, unit);
        const std::size_t first = point.find(':');
        const std::size_t last = point.rfind(':');
        std::string_view value = trimmed(point.substr(last + 1));
        if (first == std::string_view::npos || !isLabel(trimmed(point.substr(0, first))) || numberLength(value) == 0) {
            return false;
        }
        if (first != last) {
            constexpr std::int64_t latest = INT64_MAX / 1'000'000;
            std::int64_t milliseconds = -1;
            const char* const end = point.data() + last;
            if (std::from_chars(point.data() + first + 1, end, milliseconds).ptr != end || milliseconds < 0 ||
                milliseconds > latest) {
                return false;
            }
            m_line.stamp = Time(std::chrono::milliseconds(milliseconds));
        }
        if (unit != std::string_view::npos) {
            value = withUnit(value, text.substr(unit + unitMark.size()));
        }
        m_line.pairs.push_back({trimmed(point.substr(0, first)), value, true});
        m_line.isDistinct = true;
        return true;
    }

    bool takePair()
    {
        const std::size_t mark = m_rest.find_first_of(":=");
        const std::string_view label = trimmed(m_rest.substr(0, mark));
        if (mark == std::string_view::npos || !isLabel(label)) {
            return false;
        }
        m_rest.remove_prefix(mark + 1);
        skip(" \t");
        if (m_rest.starts_with('"')) {
            const std::size_t end = m_rest.find('"', 1);
            m_line.pairs.push_back({label, m_rest.substr(1, end - 1)});
            m_rest.remove_prefix(end == std::string_view::npos ? 0 : end + 1);
            return end != std::string_view::npos;
        }
        const char* const start = m_rest.data();
        std::string_view value = takeWord();
        const std::size_t digits = numberLength(value);
        if (const std::string_view joined = digits > 0 ? withDecimals(value) : value; joined.size() > value.size()) {
            value = takeUnit(joined, takeWord());
        } else if (digits > 0) {
            value = takeUnit(value.substr(0, digits), value.substr(digits));
        } else if (looksLikeDate(value) && looksLikeClock(nextWord())) {
            value = {start, takeWord().end()};
        }
        m_line.pairs.push_back({label, value, digits > 0});
        return true;
    }

    /// Whether the next word is a unit, and not the start of the next label.
    bool unitFollows() const
    {
        constexpr std::size_t farEnough = 200;
        const std::string_view word = nextWord();
        const std::string_view cell = m_rest.substr(0, m_rest.substr(0, farEnough).find_first_of(pairSeparators));
        const std::size_t mark = cell.substr(0, farEnough).find_first_of(":=");
        if (word.empty() || numberLength(word) > 0 || mark < word.size()) {
            return false;
        }
        if (mark == std::string_view::npos) {
            return true;
        }
        const std::string_view after = cell.substr(word.size(), mark - word.size());
        return !trimmed(after).empty() && (after.starts_with("  ") || !isLabel(word) || looksLikeUnit(word));
    }

    std::string_view takeUnit(std::string_view number, std::string_view unit)
    {
        std::string spelt(unit.empty() && unitFollows() ? takeWord() : unit);
        if ((spelt == "deg" || spelt == "degrees") && unitFollows()) {
            spelt = "deg " + std::string(takeWord());
        }
        // Sketches repeat a reading in a second unit: "23.0°C 73.4°F".
        if (const std::string_view second = nextWord(); !spelt.empty() && numberLength(second) > 0) {
            const std::string_view before = m_rest;
            takeWord();
            if (numberLength(second) == second.size() && (!unitFollows() || takeWord().empty())) {
                m_rest = before;
            }
        }
        return spelt.empty() ? number : withUnit(number, spelt);
    }

    /// Sketches print "*C", since the Serial Monitor long had no degree sign.
    std::string_view withUnit(std::string_view number, std::string_view unit)
    {
        const bool starred = unit == "*C" || unit == "*F";
        return m_line.keep(std::string(number).append(starred ? " \u00b0" : " ").append(unit.substr(starred ? 1 : 0)));
    }

    std::string_view m_rest;
    PairLine& m_line;
    bool m_commasSeparate = false;
};

bool splitLabelledLine(std::string_view line, PairLine& into)
{
    return LabelledLine(line, into).split();
}

} // namespace

const PairFormat labelledLines{"Labelled lines", splitLabelledLine, "temp:21.5,hum:48"};

std::unique_ptr<LineParser> openLabelledLinesParser(const ParserSetup& setup)
{
    return openPairParser(setup, labelledLines);
}

} // namespace tidemark
