#include "engine/formats/row_filter.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/numbers/written_number.h"
#include "engine/formats/undecoded.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

/// Numbers with a decimal mark match by value, so "1.0" and "1,0" equal "1". Others match as text, since "007" may be a
/// name and a long number may be an id that a double would round.
bool sameValue(std::string_view a, std::string_view b)
{
    const auto hasMark = [](std::string_view text) { return text.find_first_of(".,") != std::string_view::npos; };
    if (a == b || (!hasMark(a) && !hasMark(b))) {
        return a == b;
    }
    const std::optional<double> number = parseWithEitherMark(a);
    return number && number == parseWithEitherMark(b);
}

} // namespace

RowFilter::RowFilter(const std::vector<Condition>& conditions)
{
    for (const Condition& condition : conditions) {
        const auto field = static_cast<std::size_t>(std::ranges::find(m_fields, condition.field) - m_fields.begin());
        if (field == m_fields.size()) {
            m_fields.push_back(condition.field);
            m_allowed.emplace_back();
        }
        m_allowed[field].push_back(plainName(condition.value));
    }
    m_others.resize(m_fields.size());
}

bool RowFilter::allows(std::size_t field, std::string_view text)
{
    std::string plain;
    if (mayHaveOddCharacters(text)) {
        text = plain = plainName(text);
    }
    if (std::ranges::any_of(m_allowed[field], [&](const std::string& allowed) { return sameValue(allowed, text); })) {
        return true;
    }
    if (isUndecoded(text) && !std::ranges::all_of(m_allowed[field], isAscii)) {
        throw BadRow(whyUndecoded("the value that --where tests,", text));
    }
    constexpr std::size_t mostShown = 8;
    if (std::vector<std::string>& others = m_others[field]; !m_keptAny && others.size() < mostShown) {
        if (std::string shown = inQuotes(text); std::ranges::count(others, shown) == 0) {
            others.push_back(std::move(shown));
        }
    }
    return false;
}

void RowFilter::noteIfNoRows(RowSink& sink) const
{
    if (m_keptAny || m_fields.empty()) {
        return;
    }
    std::string text = "no row matches --where";
    for (std::size_t field = 0; field < m_fields.size(); ++field) {
        if (!m_others[field].empty()) {
            text +=
                fmt::format("; {} has values such as {}", inQuotes(m_fields[field]), fmt::join(m_others[field], ", "));
        }
    }
    sink.note(text);
}

} // namespace tidemark
