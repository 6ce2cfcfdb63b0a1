#pragma once

#include "engine/core/precision.h"
#include "engine/core/text.h"
#include "engine/formats/text/reading_text.h"

#include <algorithm>

namespace tidemark {

/// What the user has declared to mean "missing". Numbers match in any spelling, and words in any case.
class MissingCodes {
public:
    explicit MissingCodes(const std::vector<std::string>& codes)
    {
        for (const std::string& code : codes) {
            if (parseNumber(code)) {
                m_numbers.push_back(parseReading(code));
            } else {
                m_words.push_back(code);
            }
        }
    }

    bool anyNumbers() const { return !m_numbers.empty(); }
    bool has(double reading) const { return std::ranges::count(m_numbers, reading) > 0; }
    /// For input that is float32, where a code with more digits means the nearest one.
    bool has(float reading) const { return std::ranges::count(m_numbers, reading, narrowed) > 0; }
    bool has(std::string_view text) const
    {
        return std::ranges::any_of(m_words, [&](const std::string& word) { return sameName(word, text); });
    }

private:
    std::vector<double> m_numbers;
    std::vector<std::string> m_words;
};

} // namespace tidemark
