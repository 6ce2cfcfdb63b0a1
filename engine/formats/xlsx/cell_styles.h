#pragma once

#include <string>
#include <vector>

namespace tidemark {

class XmlPart;

/// What a cell's number stands for. A workbook stores dates and times as numbers of days, and only the style tells.
struct CellStyle {
    enum class Kind { Number, Date, DateAndTime, TimeOfDay, Elapsed };

    Kind kind = Kind::Number;
    /// A style such as "00000" gives an id its zeros in front.
    std::size_t leastDigits = 0;
    /// That of the stored number, if the style shows a known one.
    std::string unit = {};
};

/// The styles that cells refer to by their position.
std::vector<CellStyle> readCellStyles(XmlPart& styles);

/// A stored number as a table would have it: a date or time to the millisecond, or else the shortest text of its value.
std::string textOfNumber(std::string_view stored, const CellStyle& style, bool countsFrom1904);

} // namespace tidemark
