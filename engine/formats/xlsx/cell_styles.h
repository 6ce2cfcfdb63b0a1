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
};

/// The styles that cells refer to by their position.
std::vector<CellStyle> readCellStyles(XmlPart& styles);

/// A stored number as a table would have it: a date or time to the millisecond, or else the shortest text of its value.
std::string textOfNumber(std::string_view stored, CellStyle style, bool countsFrom1904);

} // namespace tidemark
