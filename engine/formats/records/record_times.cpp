#include "engine/formats/records/record_times.h"

#include "engine/core/series/name_words.h"
#include "engine/core/text.h"
#include "engine/formats/time/date_text.h"
#include "engine/formats/time/time_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

namespace tidemark {
namespace {

bool isLikelyTimeName(std::string_view field)
{
    const std::string_view name = lastPartOf(field);
    return std::ranges::any_of(usualTimeNames, [&](std::string_view usual) { return isOneOfNames(name, {usual}); }) ||
           isOneOfNames(name, {"t", "ts", "dt", "utc", "epoch", "unix", "index", "time_ms", "timestamp_ms", "obs_time",
                               "observation_time", "observed_at", "measured_at", "recorded_at", "phenomenon_time"}) ||
           namesChartLabels(name);
}

bool hintsAtTime(std::string field)
{
    const bool endsInAt = field.ends_with("_at") || field.ends_with("At");
    std::ranges::transform(field, field.begin(), [](unsigned char c) { return std::tolower(c); });
    const auto has = [&](const char* word) { return field.find(word) != std::string::npos; };
    if (has("uptime") || has("runtime") || has("elapsed")) {
        return false;
    }
    return endsInAt || field.ends_with("_ts") ||
           std::ranges::any_of(std::array{"time", "date", "stamp", "epoch", "created", "seen", "reported"}, has);
}

/// Such a date says when something else will happen.
bool namesALaterTime(std::string_view field)
{
    return hasWord(lastPartOf(field), {"expires", "expiry", "expiration", "next", "deadline", "due"});
}

/// From 1990 to 2100, in seconds or a fraction of them down to nanoseconds. `leastScale` leaves out the coarser units.
bool isUnixSized(std::string_view text, double leastScale)
{
    const double number = parseNumber(text).value_or(0);
    return std::ranges::any_of(std::array{1.0, 1e3, 1e6, 1e9}, [&](double scale) {
        return scale >= leastScale && number >= 6.3e8 * scale && number <= 4.1e9 * scale;
    });
}

/// Where the time is, 0 or 1, if each record has a pair of a Unix time and a reading at this path.
std::optional<int> placeOfTimeInPairs(const RecordSample& sample, const std::string& path)
{
    std::size_t records = 0;
    std::array<std::size_t, 2> times{};
    sample.pick({path}, [&](std::span<const Picked> record) {
        const std::vector<std::string_view>& texts = record.front().texts;
        records += texts.empty() ? 0 : 1;
        if (texts.size() == 2) {
            times[0] += isUnixSized(texts[0], 1) ? 1 : 0;
            times[1] += isUnixSized(texts[1], 1) ? 1 : 0;
        }
    });
    // Two numbers of that size are as likely counters, unless the pairs are the rows of a list.
    if (records == 0 || (times[0] == times[1] && !sample.parallel) || std::ranges::max(times) < records) {
        return std::nullopt;
    }
    return times[0] == records ? 0 : 1;
}

/// The greatest length of an array at this path.
std::size_t lengthAt(const RecordSample& sample, const std::string& path)
{
    std::size_t length = 0;
    sample.pick({path}, [&](std::span<const Picked> record) {
        length = std::max(length, record.front().many ? record.front().texts.size() : 0);
    });
    return length;
}

bool isArray(const RecordSample& sample, const std::string& path)
{
    return lengthAt(sample, path) > 0;
}

bool isArrayOfTimes(const RecordSample& sample, const std::string& field)
{
    if (!namesChartLabels(lastPartOf(field))) {
        return namesArrayOfTimes(lastPartOf(field)) && isArray(sample, field);
    }
    bool found = false;
    sample.pick({field}, [&](std::span<const Picked> record) {
        const Picked& labels = record.front();
        found = found || (labels.many && !labels.texts.empty() && isTimeKey(labels.texts.front()));
    });
    return found;
}

/// A path such as "datasets.0.data" would make one update of a chart's whole series.
void refuseWholeSeries(const RecordSample& sample, const std::string& value)
{
    for (const std::string& field : sample.allFields()) {
        const bool mayBeItsTimes = hasField(sample.outerFields, field) || namesChartLabels(lastPartOf(field));
        if (mayBeItsTimes && isArrayOfTimes(sample, field) && lengthAt(sample, field) == lengthAt(sample, value)) {
            throw ColumnError(fmt::format("{} has the times of {}; give --value {}, and choose a series with --where, "
                                          "or give --value {} for one update",
                                          inQuotes(field), inQuotes(value), inQuotes(lastPartOf(value)),
                                          inQuotes(value + ".*")),
                              sample.fields);
        }
    }
}

} // namespace

bool namesArrayOfTimes(std::string_view name)
{
    return isOneOfNames(name, {"time", "times", "timestamp", "timestamps"});
}

bool namesChartLabels(std::string_view name)
{
    return isOneOfNames(name, {"labels", "categories", "dates"});
}

bool isTimeKey(std::string_view text)
{
    constexpr std::size_t imeiDigits = 15;
    if (text.find_first_not_of("0123456789.") != std::string_view::npos || !parseNumber(text)) {
        return looksLikeDate(text);
    }
    const bool compact = text.size() == 8 && (text.starts_with("19") || text.starts_with("20")) && readCalendar(text);
    const bool earlyMilliseconds = text.size() == 12 && text.ends_with("000");
    return compact || earlyMilliseconds || (isUnixSized(text, 1) && text.size() != imeiDigits);
}

TimeCandidates::TimeCandidates(const RecordSample& sample, const ColumnNames& fields)
{
    const std::vector<RecordSample::Column> columns = sample.columnsAt(fields);
    for (std::size_t i = 0; i < fields.size(); ++i) {
        const std::string& field = fields[i];
        const bool isKey = field == sample.key;
        const bool isLikely = isKey || isLikelyTimeName(field);
        const bool mayCount = isLikely || sample.numbered || hintsAtTime(field);
        // Further along a row, a number of ten digits is as likely a volume.
        const double leastScale = sample.numbered && field != "1" ? 1e3 : 1;
        const auto isTime = [&](const std::string& text) {
            return isKey ? isTimeKey(text) : looksLikeDate(text) || (mayCount && isUnixSized(text, leastScale));
        };
        const std::vector<std::string>& texts = columns[i].texts;
        if (2 * std::ranges::count_if(texts, isTime) > std::ssize(texts) && !namesALaterTime(field)) {
            (isLikely ? likely : others).push_back(field);
        }
    }
}

bool hasTimeField(const RecordSample& sample)
{
    const TimeCandidates candidates(sample, sample.fields);
    return !candidates.likely.empty() || !candidates.others.empty() ||
           std::ranges::any_of(sample.fields, namesArrayOfTimes);
}

void refuseMisplacedTimes(const RecordSample& sample, const std::string& value, const ColumnNames& time)
{
    const ColumnNames fields = sample.allFields();
    const bool mayBePair = time.empty() && !sample.sparse && !isOneOfNames(value, {"values", "readings"});
    if (const std::optional<int> place = mayBePair ? placeOfTimeInPairs(sample, value) : std::nullopt) {
        throw ColumnError(fmt::format("{} seems to pair a time with a reading; give --time {} --value {}, or name both "
                                      "in --value if they are readings",
                                      inQuotes(value), inQuotes(fmt::format("{}.{}", value, *place)),
                                      inQuotes(fmt::format("{}.{}", value, 1 - *place))),
                          fields);
    }
    if (time.empty() && !parentOf(value).empty()) {
        refuseWholeSeries(sample, value);
    }
    const auto times = std::ranges::find_if(fields, [&](const std::string& field) {
        return field != value && parentOf(field) == parentOf(value) && isArrayOfTimes(sample, field);
    });
    if (times == fields.end()) {
        return;
    }
    const bool hasOwnTime = !time.empty() && parentOf(time.front()).empty() && !isArray(sample, time.front());
    if (!hasOwnTime &&
        (sample.parallel || (isArray(sample, value) && lengthAt(sample, value) != lengthAt(sample, *times)))) {
        throw ColumnError(fmt::format("the arrays {} and {} differ in length", inQuotes(value), inQuotes(*times)),
                          fields);
    }
}

bool datesTheRecords(const RecordSample& sample, const std::string& field, const ColumnNames& station)
{
    ColumnNames paths = station;
    paths.push_back(field);
    std::map<std::string, std::string> firstTimes;
    bool repeats = false;
    bool changes = false;
    sample.pick(paths, [&](std::span<const Picked> record) {
        std::string name;
        for (const Picked& part : record.first(station.size())) {
            addNamePart(name, part.texts.empty() ? "" : part.texts.front());
        }
        if (!record.back().texts.empty()) {
            const auto [first, isNew] = firstTimes.emplace(name, record.back().texts.front());
            repeats = repeats || !isNew;
            changes = changes || first->second != record.back().texts.front();
        }
    });
    return changes || !repeats;
}

} // namespace tidemark
