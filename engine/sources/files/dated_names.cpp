// A date in a name is not parsed. The dates of the file's rows are written in each usual form and looked for, so the
// order of day and month needs no guess, and a serial number does not match.

#include "engine/sources/files/dated_names.h"

#include "engine/core/digits.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <regex>
#include <set>

namespace tidemark {
namespace {

namespace chrono = std::chrono;

constexpr std::string_view nameMarks = "-_. ";
/// A name may have the local date while the rows are in UTC.
constexpr chrono::hours widestZone{14};

enum class DateUnit { Day, Month, Year };

struct DateForm {
    DateUnit unit;
    /// Its arguments are a mark, the year, month and day, the year in two digits, the month's name, and the day of the
    /// year.
    std::string_view pattern;
};

/// Longer forms come first, since they contain the shorter ones.
constexpr auto dateForms = std::to_array<DateForm>({
    {DateUnit::Day, "{1}{0}{2:02}{0}{3:02}"},
    {DateUnit::Day, "{3:02}{0}{2:02}{0}{1}"},
    {DateUnit::Day, "{2:02}{0}{3:02}{0}{1}"},
    {DateUnit::Day, "{1}{0}{2}{0}{3}"},
    {DateUnit::Day, "{3}{0}{2}{0}{1}"},
    {DateUnit::Day, "{2}{0}{3}{0}{1}"},
    {DateUnit::Day, "{3:02}{0}{5:.3}{0}{1}"},
    {DateUnit::Day, "{3}{0}{5:.3}{0}{1}"},
    {DateUnit::Day, "{5:.3}{0}{3:02}{0}{1}"},
    {DateUnit::Day, "{5:.3}{0}{3}{0}{1}"},
    {DateUnit::Day, "{1}{0}{5:.3}{0}{3:02}"},
    {DateUnit::Day, "{3}{0}{5}{0}{1}"},
    {DateUnit::Day, "{5}{0}{3}{0}{1}"},
    {DateUnit::Day, "{1}{0}{6:03}"},
    {DateUnit::Day, "{3:02}{0}{5:.3}{0}{4:02}"},
    {DateUnit::Day, "{4:02}{0}{2:02}{0}{3:02}"},
    {DateUnit::Day, "{3:02}{0}{2:02}{0}{4:02}"},
    {DateUnit::Day, "{2:02}{0}{3:02}{0}{4:02}"},
    {DateUnit::Day, "{3}{0}{2}{0}{4:02}"},
    {DateUnit::Day, "{2}{0}{3}{0}{4:02}"},
    {DateUnit::Month, "{1}{0}{2:02}"},
    {DateUnit::Month, "{5}{0}{1}"},
    {DateUnit::Month, "{5:.3}{0}{1}"},
    {DateUnit::Month, "{1}{0}{5}"},
    {DateUnit::Month, "{1}{0}{5:.3}"},
    {DateUnit::Month, "{2:02}{0}{1}"},
    {DateUnit::Month, "{1}{0}{2}"},
    {DateUnit::Day, "{2:02}{0}{3:02}"},
    {DateUnit::Day, "{3:02}{0}{2:02}"},
    {DateUnit::Month, "{4:02}{0}{2:02}"},
    {DateUnit::Year, "{1}"},
});
/// How many of the first forms are those of a day with its year.
constexpr auto wholeDayForms =
    static_cast<std::size_t>(std::ranges::find(dateForms, DateUnit::Month, &DateForm::unit) - dateForms.begin());

/// Where a file's name has the date of its rows.
struct DateInName {
    UnnamedFile* file = nullptr;
    std::size_t at = 0;
    std::size_t length = 0;
    /// The start of the day, month or year, or the time of day if the name has one.
    chrono::sys_seconds time;
    /// If the name has an hour and no minutes, how far that is ahead of the first row's.
    chrono::hours zone{};
};

/// What a name has besides a date.
enum class DateWith { LastDay, Clock, Nothing };

std::string writtenAs(const DateForm& form, std::string_view mark, chrono::year_month_day date)
{
    constexpr auto months =
        std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july", "august",
                                         "september", "october", "november", "december"});
    const int year = static_cast<int>(date.year());
    const auto month = static_cast<unsigned>(date.month());
    const auto dayOfYear = chrono::sys_days(date) - chrono::sys_days(date.year() / chrono::January / 0);
    return fmt::format(fmt::runtime(form.pattern), mark, year, month, static_cast<unsigned>(date.day()), year % 100,
                       months.at(month - 1), dayOfYear.count());
}

/// The start of the day, month or year around `day`, if the rows lie there. A file that is named for the day on which
/// it starts or ends may hold up to a month.
std::optional<chrono::sys_days> startIfRowsLieThere(DateUnit unit, chrono::sys_days day, TimeSpan rows)
{
    const auto first = chrono::floor<chrono::seconds>(rows.first);
    const auto last = chrono::floor<chrono::seconds>(rows.last);
    if (unit == DateUnit::Day) {
        return last - first <= chrono::days(32) ? std::optional(day) : std::nullopt;
    }
    const chrono::year_month_day date(day);
    const chrono::year_month_day start = date.year() / (unit == DateUnit::Month ? date.month() : chrono::January) / 1;
    const chrono::sys_days end = start + chrono::months(unit == DateUnit::Month ? 1 : 12);
    const bool inside = first >= chrono::sys_days(start) - widestZone && last <= end + widestZone;
    return inside ? std::optional<chrono::sys_days>(start) : std::nullopt;
}

/// Extends a date over the time of day that follows it, as in "20260131T0930Z". Two digits are as likely a logger's
/// number, so they must be the hour of the first row, or the file must hold an hour at most.
bool addClock(std::string_view name, DateInName& date)
{
    static const std::regex clock(R"(^[-_t ]?([01]\d|2[0-3])(?:[-_.:h]?([0-5]\d)(?:[-_.:]?([0-5]\d))?)?z?(?!\d))");
    std::cmatch parts;
    if (!std::regex_search(name.begin() + date.at + date.length, name.end(), parts, clock)) {
        return false;
    }
    const auto number = [&](std::size_t part) { return parts[part].matched ? std::stoi(parts[part]) : 0; };
    date.time += chrono::hours(number(1)) + chrono::minutes(number(2)) + chrono::seconds(number(3));
    date.length += parts.length();
    if (parts[2].matched) {
        return true;
    }
    const TimeSpan rows = *date.file->span;
    date.zone = chrono::floor<chrono::hours>(date.time) - chrono::floor<chrono::hours>(rows.first);
    return date.zone.count() == 0 ||
           (chrono::abs(date.zone) <= widestZone && elapsed(rows.first, rows.last) <= chrono::hours(1));
}

/// `date` has the file, the text's length and the time. The search goes backwards, since a serial number, which may be
/// the first day's date, mostly comes first.
std::optional<DateInName> findText(std::string_view name, std::string_view text, DateInName date, DateUnit unit,
                                   bool withClock)
{
    for (date.at = name.size(); date.at > 0 && (date.at = name.rfind(text, date.at - 1)) != std::string_view::npos;) {
        DateInName found = date;
        const std::size_t end = date.at + date.length;
        // "2026-01" is no month in "2026-01-31".
        const bool goesOn = unit != DateUnit::Day && end < name.size() &&
                            nameMarks.find(name[end]) != std::string::npos && hasDigitAt(name, end + 2) &&
                            hasDigitAt(name, end + 1) && !hasDigitAt(name, end + 3);
        if (!hasDigitAt(name, date.at - 1) && (withClock ? addClock(name, found) : !hasDigitAt(name, end) && !goesOn)) {
            return found;
        }
    }
    return std::nullopt;
}

/// The days on which the rows start or end, in any zone. The likeliest comes first.
std::vector<chrono::sys_days> daysAtEnds(TimeSpan rows)
{
    std::vector<chrono::sys_days> days;
    for (const chrono::hours offset : {chrono::hours(0), widestZone, -widestZone}) {
        for (const Time end : {rows.first, rows.last}) {
            const auto day = chrono::floor<chrono::days>(chrono::floor<chrono::seconds>(end) + offset);
            if (std::ranges::count(days, day) == 0) {
                days.push_back(day);
            }
        }
    }
    return days;
}

std::optional<DateInName> findOneDate(UnnamedFile& file, std::string_view name, const DateForm& form,
                                      std::string_view mark, bool withClock)
{
    for (const chrono::sys_days day : daysAtEnds(*file.span)) {
        if (const std::optional<chrono::sys_days> start = startIfRowsLieThere(form.unit, day, *file.span)) {
            const std::string text = writtenAs(form, mark, day);
            if (auto found = findText(name, text, {&file, 0, text.size(), *start}, form.unit, withClock)) {
                return found;
            }
        }
    }
    return std::nullopt;
}

/// Finds a first and a last day around the rows, as in "2026-01-01_to_2026-01-31".
std::optional<DateInName> findTwoDays(UnnamedFile& file, std::string_view name, const DateForm& form,
                                      std::string_view mark)
{
    constexpr chrono::days withoutRows{31};
    const auto first = chrono::floor<chrono::days>(chrono::floor<chrono::seconds>(file.span->first) + widestZone);
    const auto last = chrono::floor<chrono::days>(chrono::floor<chrono::seconds>(file.span->last) - widestZone);
    for (chrono::sys_days from = first; from >= first - withoutRows; from -= chrono::days(1)) {
        const std::string start = writtenAs(form, mark, from);
        for (chrono::sys_days to = last; name.find(start) != std::string_view::npos && to <= last + withoutRows;
             to += chrono::days(1)) {
            for (const char* const link : {"-", "_", " ", "--", " - ", "_to_", "-to-", " to "}) {
                const std::string text = start + link + writtenAs(form, mark, to);
                if (auto found = findText(name, text, {&file, 0, text.size(), from}, form.unit, false)) {
                    return found;
                }
            }
        }
    }
    return std::nullopt;
}

/// Finds the day in a path such as "2026/01/31.csv" or "2026-01/31.csv".
std::optional<DateInName> findDayOfFolder(UnnamedFile& file, TimeSpan rows)
{
    const std::string folder = file.path.parent_path().string();
    for (const chrono::sys_days day : daysAtEnds(rows)) {
        const auto endsFolder = [&](const char* mark) {
            return folder.ends_with(writtenAs({DateUnit::Month, "{1}{0}{2:02}"}, mark, day));
        };
        if (file.name == writtenAs({DateUnit::Day, "{3:02}"}, "", day) &&
            startIfRowsLieThere(DateUnit::Day, day, rows) &&
            std::ranges::any_of(std::array{"/", "-", "_", ""}, endsFolder)) {
            return DateInName{&file, 0, file.name.size(), day};
        }
    }
    return std::nullopt;
}

/// Finds a Unix time in seconds or milliseconds at which the rows start or end, as in "log_1767225600".
std::optional<DateInName> findUnixTime(UnnamedFile& file, TimeSpan rows)
{
    static const std::regex count(R"((?:^|\D)((\d{10})(?:\d{3})?)(?!\d))");
    std::smatch parts;
    if (!std::regex_search(file.name, parts, count)) {
        return std::nullopt;
    }
    const chrono::sys_seconds time{chrono::seconds(std::stoll(parts[2]))};
    const auto isNear = [&](Time end) { return chrono::abs(chrono::floor<chrono::seconds>(end) - time) <= widestZone; };
    if (!isNear(rows.first) && !isNear(rows.last)) {
        return std::nullopt;
    }
    return DateInName{&file, static_cast<std::size_t>(parts.position(1)), parts.str(1).size(), time};
}

std::optional<DateInName> findDate(UnnamedFile& file, DateWith with)
{
    if (file.span && file.name.size() == 2 && with == DateWith::Nothing) {
        return findDayOfFolder(file, *file.span);
    }
    const int fewestDigits = with == DateWith::LastDay ? 12 : 4;
    std::string name = file.name;
    if (!file.span || std::ranges::count_if(name, isDigit) < fewestDigits) {
        return std::nullopt;
    }
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
    std::vector<std::string_view> marks = {""};
    for (const char& mark : nameMarks) {
        if (name.find(mark) != std::string::npos) {
            marks.emplace_back(&mark, 1);
        }
    }
    // Two days are looked for only in the forms with eight digits, since each takes many tries.
    const std::size_t forms = with == DateWith::Nothing ? dateForms.size() : wholeDayForms;
    for (const DateForm& form : std::span(dateForms).first(with == DateWith::LastDay ? 3 : forms)) {
        for (const std::string_view mark : marks) {
            if (auto found = with == DateWith::LastDay ? findTwoDays(file, name, form, mark)
                                                       : findOneDate(file, name, form, mark, with == DateWith::Clock)) {
                return found;
            }
        }
    }
    return with == DateWith::Nothing ? findUnixTime(file, *file.span) : std::nullopt;
}

/// What comes before and after the date in a name.
using NameFrame = std::pair<std::string, std::string>;

NameFrame frameOf(const std::string& name, std::size_t at, std::size_t length)
{
    return {name.substr(0, at), name.substr(at + length)};
}

/// Whether there are several dates, and the rows of each mostly come before those of the next. Loggers whose serial
/// numbers happen to look like neighbouring days run side by side instead.
bool followEachOther(const std::vector<DateInName>& dates)
{
    std::map<chrono::sys_seconds, TimeSpan> rowsAt;
    for (const DateInName& date : dates) {
        const TimeSpan own = *date.file->span;
        TimeSpan& all = rowsAt.try_emplace(date.time, own).first->second;
        all = {std::min(all.first, own.first), std::max(all.last, own.last)};
    }
    const auto sideBySide = [](TimeSpan earlier, TimeSpan later) {
        return earlier.first >= later.first || earlier.at(0.5) > later.first || earlier.last > later.at(0.5);
    };
    // In a long series, an odd file may start with a backlog.
    std::size_t odd = 0;
    for (auto later = std::next(rowsAt.begin()); later != rowsAt.end(); ++later) {
        odd += sideBySide(std::prev(later)->second, later->second) ? 1 : 0;
    }
    return rowsAt.size() > 1 && 5 * odd < rowsAt.size();
}

/// Hours that are not those of the rows are loggers' numbers, unless they go round in step with the rows.
bool keepOneZone(const std::vector<DateInName>& dates)
{
    const DateInName& first = dates.front();
    const auto hasOtherHour = [&](const DateInName& date) {
        return ((date.time - first.time) % chrono::days(1)).count() != 0;
    };
    return std::ranges::count(dates, first.zone, &DateInName::zone) == std::ssize(dates) &&
           (first.zone.count() == 0 || std::ranges::any_of(dates, hasOtherHour));
}

std::string nameWithoutDate(const NameFrame& frame, const std::filesystem::path& file)
{
    std::string name = frame.first.substr(0, frame.first.find_last_not_of(nameMarks) + 1) + frame.second;
    name.erase(0, name.find_first_not_of(nameMarks));
    // Folders such as 2026/01 are part of the date.
    for (auto folder = file.parent_path(); name.empty() && folder.has_filename(); folder = folder.parent_path()) {
        const std::string own = folder.filename().string();
        const bool isYear = own.size() == 4 && (own.starts_with("19") || own.starts_with("20"));
        const bool isPartOfDate =
            own.find_first_not_of("0123456789-") == std::string::npos &&
            (isYear || own.size() <= 2 || own.find('-') != std::string::npos) &&
            (file.stem().string().size() == 2 || file.filename().string().find(own) != std::string::npos);
        name = isPartOfDate ? "" : own;
    }
    return name.empty() ? "data" : name;
}

std::string withDigitsMasked(std::string text)
{
    std::ranges::replace_if(text, isDigit, '0');
    return text;
}

void dropDates(std::span<UnnamedFile> files, DateWith with)
{
    std::map<NameFrame, std::vector<DateInName>> series;
    // For each shape of name, such as "log_0000-00-00", where names of that shape have their date.
    std::map<std::string, std::set<std::pair<std::size_t, std::size_t>>> places;
    std::vector<const UnnamedFile*> undated;
    for (UnnamedFile& file : files) {
        if (const std::optional<DateInName> date = file.dated ? std::nullopt : findDate(file, with)) {
            series[frameOf(file.name, date->at, date->length)].push_back(*date);
            places[withDigitsMasked(file.name)].emplace(date->at, date->length);
        } else if (!file.dated) {
            undated.push_back(&file);
        }
    }
    // One file whose rows lie elsewhere shows that the numbers are not dates.
    for (const UnnamedFile* const file : undated) {
        for (const auto& [at, length] : places[withDigitsMasked(file->name)]) {
            series.erase(frameOf(file->name, at, length));
        }
    }
    for (const auto& [frame, dates] : series) {
        if (!followEachOther(dates) || !keepOneZone(dates)) {
            continue;
        }
        for (const DateInName& date : dates) {
            date.file->name = nameWithoutDate(frame, date.file->path);
            date.file->dated = true;
        }
    }
}

} // namespace

void dropDatesFromNames(std::span<UnnamedFile> files)
{
    // What looks like a second day or a time of day may be a logger's number, which then stays in the name.
    for (const DateWith with : {DateWith::LastDay, DateWith::Clock, DateWith::Nothing}) {
        dropDates(files, with);
    }
}

} // namespace tidemark
