#include "engine/formats/table/header_comments.h"

#include "engine/core/series/name_words.h"
#include "engine/core/text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/text/csv_cells.h"
#include "engine/formats/time/row_zones.h"
#include "engine/formats/time/time_columns.h"

#include <QRegularExpression>

#include <algorithm>

namespace tidemark {
namespace {

constexpr std::size_t longestComment = 1000;

QString commentOf(std::string_view line)
{
    return QString::fromUtf8(QByteArrayView(line.substr(0, longestComment)));
}

/// Turns "tv290C: Temperature [ITS-90, deg C]" into "tv290C [deg C]".
std::string shortNameOf(std::string_view text)
{
    const std::size_t colon = text.find(':');
    const std::string_view name = trimmed(text.substr(0, colon));
    const std::size_t open = text.find('[', colon);
    const std::size_t close = text.find(']', open);
    if (close == std::string_view::npos) {
        return std::string(name);
    }
    const std::vector<std::string> items = splitList(text.substr(open + 1, close - open - 1));
    const auto unit = std::ranges::find_if(items, [](const std::string& item) { return item.starts_with("deg"); });
    return std::string(name) + (items.empty() ? "" : " [" + (unit == items.end() ? items.back() : *unit) + ']');
}

void addNumbers(const QString& text, const QRegularExpression& number, std::vector<std::string>& codes)
{
    for (const QRegularExpressionMatch& match : number.globalMatch(text)) {
        codes.push_back(match.captured().toStdString());
    }
}

ColumnNames cellsOfTitle(std::string_view line, char separator)
{
    CsvCells splitter(separator);
    splitter.addLine(line.substr(0, longestComment));
    return {splitter.cells().begin(), splitter.cells().end()};
}

/// Returns false unless the name and the text are those of a zone.
bool takeZone(std::string_view name, std::string_view text, TimeStyle& style)
{
    if (!namesZone(name) || wordsOf(name).size() > 3) {
        return false;
    }
    const ZoneAbbreviation* const abbreviation = findZoneAbbreviation(text);
    if (abbreviation != nullptr && abbreviation->meaning != ZoneAbbreviation::Meaning::Fixed) {
        style.unclearZone = text;
        return true;
    }
    style.zone = RowZones(saysMinutes(name), false).nameOf(text);
    return !style.zone.empty();
}

} // namespace

ColumnNames namesInComments(std::span<const std::string_view> lines)
{
    static const QRegularExpression naming(
        R"(^[#*]\s*(?:name|column|col\.?|field)\s*(\d{1,4})\s*[=:]\s*(\S.*?)[,;\s]*$)",
        QRegularExpression::CaseInsensitiveOption);
    ColumnNames names;
    int next = 0;
    for (const std::string_view line : lines) {
        const bool comment = line.starts_with('#') || line.starts_with('*');
        if (const auto match = comment ? naming.match(commentOf(line)) : QRegularExpressionMatch(); match.hasMatch()) {
            const int number = match.captured(1).toInt();
            if (names.empty() ? number > 1 : number != next) {
                return {};
            }
            next = number + 1;
            names.push_back(plainName(shortNameOf(match.captured(2).toStdString())));
        }
    }
    return names;
}

std::vector<std::string> codesInComments(std::span<const std::string_view> lines, const ColumnNames& values)
{
    constexpr auto anyCase = QRegularExpression::CaseInsensitiveOption;
    // After an attribute's name, any number is a code. "Missing values: 12" is more likely a count, so in prose a code
    // must be negative and follow at once, or be made of nines.
    static const QRegularExpression attribute(
        R"((?:\b(\w+)[:.])?(?:bad_?flag|missing[_ ]?value|_?fill[_ ]?value|null[_ ]?value|no_?data(?:_value)?|missing[_ ](?:value[_ ]|data[_ ])?(?:code|flag|indicator))\b["']?\s*[:=,;\s]\s*["']?([-+]?[\d.]+(?:e[-+]?\d+)?)f?(?![\w%]))",
        anyCase);
    static const QRegularExpression subject(R"(missing|no data|not available|invalid data)", anyCase);
    static const QRegularExpression following(
        R"(missing(?: values?| data)?(?: is| are)?(?: \w+ed (?:as|by|with)| set to| given as| shown as)?\s*[:=,;\s]\s*["']?\K-\d+(?:\.\d+)?)",
        anyCase);
    static const QRegularExpression nines(
        R"((?<![\w.-])(?:-9+(?:\.9+)?|9{2,}\.9+|9{3,})(?:\.?0+(?<=\.0|\.00|\.000))?(?![\w%]|\.\d))");
    // Only negative ones, since "-99,9" may have a decimal comma.
    static const QRegularExpression further(R"(\G\s*(?:,|;|or|and)\s*\K-\d+(?:\.\d+)?(?![\w%]))");
    std::vector<std::string> codes;
    for (const std::string_view line : lines) {
        const QString text = commentOf(line);
        if (const QRegularExpressionMatch match = attribute.match(text); match.hasMatch()) {
            const std::string column = match.captured(1).toStdString();
            const auto isIt = [&](const std::string& value) { return sameWords(value, column); };
            if (column.empty() || sameName(column, "global") || std::ranges::any_of(values, isIt)) {
                codes.push_back(match.captured(2).toStdString());
                addNumbers(text.mid(match.capturedEnd()), further, codes);
            }
        } else if (subject.match(text).hasMatch()) {
            addNumbers(text, following, codes);
            addNumbers(text, nines, codes);
        }
    }
    std::erase_if(codes, [](const std::string& code) { return !parseNumber(code); });
    return codes;
}

void takeZoneInComments(std::span<const std::string_view> lines, char separator, TimeStyle& style)
{
    for (std::size_t at = 0; at < lines.size(); ++at) {
        const std::string_view line = lines[at];
        const std::size_t mark = std::min(line.find_first_of(":=,;\t"), line.size());
        const std::string_view rest = line.substr(std::min(mark + 1, line.size()));
        if (takeZone(line.substr(0, mark), trimmed(rest.substr(0, rest.find_first_of(",;"))), style)) {
            return;
        }
        const ColumnNames names = cellsOfTitle(line, separator);
        const ColumnNames below = cellsOfTitle(at + 1 < lines.size() ? lines[at + 1] : "", separator);
        for (std::size_t column = 0; names.size() == below.size() && column < names.size(); ++column) {
            if (separator != ' ' && takeZone(names[column], below[column], style)) {
                return;
            }
        }
    }
}

bool areColumnFormats(std::span<const std::string_view> cells)
{
    const auto isFormat = [](std::string_view cell) {
        const std::size_t type = cell.find_first_not_of("0123456789");
        return type != std::string::npos && type + 1 == cell.size() && cell.find_first_of("sdnSDN") == type;
    };
    const auto isOfNumbers = [](std::string_view cell) { return cell.ends_with('n') || cell.ends_with('N'); };
    return cells.size() > 1 && std::ranges::all_of(cells, isFormat) &&
           (cells.size() > 3 || std::ranges::any_of(cells, isOfNumbers));
}

std::vector<std::string> rdbMissingWords()
{
    return {"Bkw", "Dis", "Dry", "Eqp", "Fld", "Ice", "Mnt", "Pmp", "Pr", "Rat", "Ssn", "Tst", "Zfl", "***", "--"};
}

bool startsAnnotation(std::string_view cell)
{
    return cell == "#group" || cell == "#datatype" || cell == "#default";
}

} // namespace tidemark
