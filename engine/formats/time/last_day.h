#pragma once

#include "engine/formats/time/date_text.h"

#include <string>

namespace tidemark {

/// Remembers the date and the offset of the last time that was read. The next row is likely to have the same, and then
/// only its time of day needs reading.
class LastDay {
public:
    /// Nothing unless the text is the remembered one with another time of day, such as 09:30 or 09:30:15.25.
    std::optional<WrittenTime> read(std::string_view text) const;
    /// `time` is what the text was read as. A text of another form is passed over.
    void remember(std::string_view text, WrittenTime time);

private:
    /// What stood before and after the time of day.
    std::string m_date;
    std::string m_offset;
    WrittenTime m_midnight;
};

} // namespace tidemark
