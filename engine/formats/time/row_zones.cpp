#include "engine/formats/time/row_zones.h"

#include "engine/core/text.h"
#include "engine/formats/time/date_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tidemark {
namespace {

using Meaning = ZoneAbbreviation::Meaning;

constexpr auto abbreviations = std::to_array<ZoneAbbreviation>({
    {"NDT", "-02:30", Meaning::Fixed, true},
    {"ADT", "-03", Meaning::Fixed, true},
    {"EDT", "-04", Meaning::Fixed, true},
    {"CDT", "-05", Meaning::Fixed, true},
    {"MDT", "-06", Meaning::Fixed, true},
    {"PDT", "-07", Meaning::Fixed, true},
    {"AKDT", "-08", Meaning::Fixed, true},
    {"HDT", "-09", Meaning::Fixed, true},
    {"HST", "-10", Meaning::Fixed, true},
    {"NST", "-03:30", Meaning::Winter, true},
    {"EST", "-05", Meaning::Winter, true},
    {"MST", "-07", Meaning::Winter, true},
    {"PST", "-08", Meaning::Winter, true},
    {"AKST", "-09", Meaning::Winter, true},
    {"AST", "-04", Meaning::Several, true},
    {"CST", "-06", Meaning::Several, true},
    {"GST", "+10", Meaning::Several, true},
    {"SST", "-11", Meaning::Several, true},
    {"IST", "", Meaning::Several},
    {"BST", "", Meaning::Several},
    {"AMT", "", Meaning::Several},
    {"ECT", "", Meaning::Several},
    {"WST", "", Meaning::Several},
    {"WET", "+00", Meaning::Winter},
    {"CET", "+01", Meaning::Winter},
    {"MET", "+01", Meaning::Winter},
    {"MEZ", "+01", Meaning::Winter},
    {"EET", "+02", Meaning::Winter},
    {"ACST", "+09:30", Meaning::Winter},
    {"AEST", "+10", Meaning::Winter},
    {"NZST", "+12", Meaning::Winter},
    {"BRT", "-03"},
    {"ART", "-03"},
    {"WEST", "+01"},
    {"WAT", "+01"},
    {"CEST", "+02"},
    {"MEST", "+02"},
    {"MESZ", "+02"},
    {"SAST", "+02"},
    {"CAT", "+02"},
    {"EEST", "+03"},
    {"EAT", "+03"},
    {"MSK", "+03"},
    {"PKT", "+05"},
    {"ICT", "+07"},
    {"WIB", "+07"},
    {"HKT", "+08"},
    {"SGT", "+08"},
    {"PHT", "+08"},
    {"AWST", "+08"},
    {"JST", "+09"},
    {"KST", "+09"},
    {"ChST", "+10"},
    {"ACDT", "+10:30"},
    {"AEDT", "+11"},
    {"NZDT", "+13"},
});

/// Spells an offset that is a plain number, such as "-5", "5.5" or "3600". Empty if no zone has it.
std::string spellOffset(double number, bool inMinutes)
{
    constexpr double mostHours = 14;
    const double size = std::abs(number);
    const double minutes = inMinutes ? size : (size <= mostHours ? size * 60 : size / 60);
    if (minutes > mostHours * 60 || std::fmod(minutes, 15) != 0) {
        return {};
    }
    const auto whole = static_cast<int>(minutes);
    return fmt::format("{}{:02}:{:02}", number < 0 ? '-' : '+', whole / 60, whole % 60);
}

} // namespace

const ZoneAbbreviation* findZoneAbbreviation(std::string_view text)
{
    const auto* const found = std::ranges::find(abbreviations, text, &ZoneAbbreviation::name);
    return found == abbreviations.end() ? nullptr : found;
}

bool looksLikeZone(std::string_view text)
{
    return findZoneAbbreviation(text) != nullptr || readOffset(text) ||
           (text.find('/') != std::string_view::npos && findZoneRules(std::string(text)));
}

std::string RowZones::nameOf(std::string_view text)
{
    if (const ZoneAbbreviation* const known = findZoneAbbreviation(text)) {
        if (known->meaning == Meaning::Several) {
            return std::string(m_northAmerican ? known->offset : "");
        }
        m_northAmerican = m_northAmerican || known->northAmerican;
        return std::string(known->offset);
    }
    // "-0500" has hours and minutes, and "-3600" seconds.
    const std::optional<double> number = parseNumber(text);
    const bool clockLike = text.size() == 5 && std::abs(number.value_or(0)) <= 1400 && readOffset(text);
    if (number && !clockLike) {
        return spellOffset(*number, m_minutes);
    }
    std::string signedText = '+' + std::string(text);
    if (readOffset(signedText)) {
        return signedText;
    }
    return looksLikeZone(text) ? std::string(text) : std::string();
}

TimeZone* RowZones::find(std::string_view text)
{
    if (const auto known = m_zones.find(text); known != m_zones.end()) {
        return &known->second;
    }
    const std::string name = nameOf(text);
    if (name.empty()) {
        return nullptr;
    }
    constexpr std::size_t mostKept = 1000;
    if (m_zones.size() == mostKept) {
        m_zones.clear();
    }
    return &m_zones.try_emplace(std::string(text), name).first->second;
}

} // namespace tidemark
