#pragma once

#include "engine/formats/records/pair_parser.h"

#include <functional>

namespace tidemark {

/// Joins the lines of line protocol that a string spans. If the string is never closed, or the whole is not valid, the
/// lines are passed on one by one, so that a stray quote costs only its own line.
class StringJoiner {
public:
    using Take = std::function<void(std::string_view line, std::size_t number)>;

    /// Whether the line is line protocol up to a string that it leaves open.
    static bool opensString(std::string_view line);

    bool holdsLines() const { return !m_text.empty(); }
    std::size_t heldBytes() const { return m_text.size(); }

    void add(std::string_view line, std::size_t number, const Take& take);
    /// Passes on the lines that are held, one by one.
    void flush(const Take& take);

private:
    std::string m_text;
    std::size_t m_firstNumber = 0;
};

} // namespace tidemark
