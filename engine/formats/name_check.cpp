#include "engine/formats/name_check.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/undecoded.h"

#include <QString>

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

/// NUL, and the first bytes of all but accented Latin letters, basic Cyrillic and the common CJK ideographs.
constexpr std::array<bool, 256> oddBytes = [] {
    std::array<bool, 256> odd{};
    for (std::size_t byte = 0; byte < odd.size(); ++byte) {
        odd[byte] =
            byte == 0 || byte == 0xc2 || (byte >= 0xcc && byte != 0xd0 && byte != 0xd1 && (byte < 0xe4 || byte > 0xe9));
    }
    return odd;
}();

/// The two joiners are part of the spelling in Persian, in Indic scripts and in emoji, so they stay within such words.
bool isInvisible(const QString& name, qsizetype at)
{
    constexpr char16_t firstOfThoseScripts = 0x600;
    if (name[at] == u'\u200c' || name[at] == u'\u200d') {
        return at == 0 || at + 1 == name.size() || name[at - 1].unicode() < firstOfThoseScripts;
    }
    return name[at].category() == QChar::Other_Format;
}

void checkName(std::string_view what, std::string_view name)
{
    if (name.size() > maxNameBytes) {
        throw BadRow(fmt::format("{} has {} bytes; the limit is {}", what, name.size(), maxNameBytes));
    }
    if (isAscii(name)) {
        return;
    }
    if (isUndecoded(name)) {
        throw BadRow(whyUndecoded(what, name));
    }
    if (!simdjson::validate_utf8(name)) {
        throw BadRow(fmt::format("{} {} is not UTF-8", what, inQuotes(name)));
    }
}

} // namespace

bool mayHaveOddCharacters(std::string_view name)
{
    return std::ranges::any_of(name, [](unsigned char byte) { return oddBytes[byte]; });
}

std::string plainName(std::string_view name)
{
    if (!mayHaveOddCharacters(name) || !simdjson::validate_utf8(name)) {
        return std::string(name);
    }
    const QString written = QString::fromUtf8(QByteArrayView(name.substr(0, name.find_last_not_of('\0') + 1)));
    QString plain;
    for (qsizetype at = 0; at < written.size(); ++at) {
        if (!isInvisible(written, at)) {
            plain += written[at].category() == QChar::Separator_Space ? QChar(' ') : written[at];
        }
    }
    return plain.trimmed().normalized(QString::NormalizationForm_C).toStdString();
}

void checkStationName(std::string_view name)
{
    if (name.empty()) {
        throw BadRow("the station's name is empty");
    }
    checkName("the station's name", name);
}

void checkVariableName(std::string_view name)
{
    checkName("the variable's name", name);
}

void checkSeriesName(const SeriesName& name)
{
    checkStationName(name.station);
    if (!name.isPlain()) {
        checkVariableName(name.variable);
        checkName("the group's name", name.group.value_or(""));
    }
}

} // namespace tidemark
