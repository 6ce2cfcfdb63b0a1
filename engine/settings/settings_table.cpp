#include "engine/settings/settings_table.h"

#include "engine/core/text.h"
#include "engine/settings/value_text.h"

#include <algorithm>

namespace tidemark {
namespace {

using Texts = std::vector<std::string>;

/// A function that returns a reference to this member of a SettingValues, const or not.
#define MEMBER(path) ([](auto& values) -> auto& { return values.path; })

/// For a member that is read with `parse` and written with `print`. An empty optional has no text.
template <class Member, class Parse, class Print>
SettingAccess valueAccess(Member member, Parse parse, Print print)
{
    return {[=](SettingValues& values, std::string_view text) { member(values) = parse(text); },
            [=](const SettingValues& values) {
                const std::optional value = member(values);
                return value ? Texts{print(*value)} : Texts();
            }};
}

template <class Member>
SettingAccess switchAccess(Member member)
{
    return valueAccess(
        member, [](std::string_view text) { return text == "true"; }, [](bool on) { return on ? "true" : "false"; });
}

template <class Member>
SettingAccess textAccess(Member member)
{
    return valueAccess(member, std::identity(), std::identity());
}

template <class Member, class Parse>
SettingAccess numberAccess(Member member, Parse parse)
{
    return valueAccess(member, parse, [](auto number) { return std::to_string(number); });
}

template <class Member>
SettingAccess durationAccess(Member member)
{
    return valueAccess(member, parseDuration, formatDuration);
}

/// For a list of texts that are kept as the user wrote them.
template <class Member>
SettingAccess listAccess(Member member)
{
    return {[=](SettingValues& values, std::string_view text) { member(values).emplace_back(text); },
            [=](const SettingValues& values) { return member(values); }};
}

/// One text sets two members: whether to forecast, and how far ahead.
template <class IsOn, class Horizon>
SettingAccess forecastAccess(IsOn isOn, Horizon horizon)
{
    return {[=](SettingValues& values, std::string_view text) {
                const bool on = !sameName(text, "off");
                horizon(values) = on && !sameName(text, "auto") ? std::optional(parseDuration(text)) : std::nullopt;
                isOn(values) = on;
            },
            [=](const SettingValues& values) {
                const std::optional<Duration> ahead = horizon(values);
                const std::optional<bool> on = isOn(values);
                const std::string whenOn = ahead ? formatDuration(*ahead) : "auto";
                return on ? Texts{*on ? whenOn : "off"} : Texts();
            }};
}

Texts usualSpeeds()
{
    return {"0.01", "0.1", "1", "10", "60", "3600", "86400", "max"};
}

/// The table, apart from the reading options.
std::vector<Setting> declaredSettings()
{
    using Section = SettingSection;
    using Type = SettingType;
    std::vector<Setting> all;
    const auto add = [&all](Section section, std::initializer_list<Setting> settings) {
        for (const Setting& setting : settings) {
            all.emplace_back(setting).section = section;
        }
    };
    add(Section::Input,
        {{.name = "follow",
          .help = "Keep reading files and named pipes as they grow",
          .field = {.label = "Follo&w as they grow"},
          .access = switchAccess(MEMBER(source.follow))},
         {.name = "every",
          .valueName = "TIME",
          .help = "Poll HTTP inputs this often, such as 10m",
          .byDefault = "they are fetched once",
          .field = {.label = "Every", .hint = "once"},
          .access = durationAccess(MEMBER(source.every))},
         {.name = "strict", .help = "Stop at the first bad row", .access = switchAccess(MEMBER(source.strict))}});
    add(Section::Playback,
        {{.name = "speed",
          .valueName = "N|max",
          .help = "Data time for each unit of real time",
          .byDefault = "a file takes a minute",
          .field = {.label = "&Speed",
                    .hint = "automatic",
                    .toolTip = "Data time for each unit of real time. Automatic plays a file in a minute.",
                    .offers = usualSpeeds},
          .access = valueAccess(MEMBER(source.speed), parseSpeed, formatSpeed)},
         {.name = "from",
          .valueName = "WHEN",
          .help = "Start at this data time, with the state that playing up to it gives",
          .access = valueAccess(MEMBER(source.from), parseTime, formatTime)},
         {.name = "to",
          .valueName = "WHEN",
          .help = "End after this data time",
          .access = valueAccess(MEMBER(source.to), parseTime, formatTime)}});
    add(Section::Engine,
        {{.name = "backend",
          .valueName = "auto|cuda|cpu",
          .help = "Where the index lives",
          .byDefault = "auto: the GPU if there is one",
          .alwaysSaved = true,
          .access = valueAccess(MEMBER(engine.backend), parseBackend, formatBackend)},
         {.name = "device",
          .valueName = "N",
          .help = "Which GPU, as tidemark doctor numbers them",
          .byDefault = "0",
          .access = numberAccess(MEMBER(engine.tuning.device), parseDevice)},
         {.name = "gpu-memory",
          .valueName = "SIZE",
          .help = "Cap the index's GPU memory, such as 512M: smaller batches, then the CPU",
          .access = valueAccess(MEMBER(engine.tuning.gpuBytes), parseBytes, formatBytes)},
         {.name = "gpu-timeout",
          .valueName = "TIME",
          .help = "Go on with the CPU if a kernel takes longer; there, stop a predictor that does",
          .byDefault = "2s",
          .access = durationAccess(MEMBER(engine.tuning.gpuTimeout))},
         {.name = "memory",
          .valueName = "SIZE",
          .help = "Cap host memory, such as 2G: new stations are refused and counted",
          .access = valueAccess(MEMBER(engine.memoryBytes), parseBytes, formatBytes)},
         {.name = "quantiles",
          .valueName = "P[,P...]",
          .type = Type::CommaList,
          .help = "Up to 16 percentages",
          .byDefault = "1,5,25,50,75,95,99, or a recording's",
          .access = valueAccess(MEMBER(quantiles), Quantiles::parse, formatQuantiles)},
         {.name = "precision",
          .valueName = "auto|single|double",
          .help = "Round readings to float32 for speed, or hold them as float64 from the start",
          .byDefault = "auto: float32 until that would lose a digit",
          .access = valueAccess(MEMBER(engine.precision), parsePrecision, formatPrecision)},
         {.name = "stations",
          .valueName = "FILE",
          .help = "A roster: a table with station, and any of name, lat, lon and group",
          .access = textAccess(MEMBER(engine.rosterFile))},
         {.name = "expire",
          .valueName = "TIME",
          .help = "Withdraw stations that are silent for longer, such as 6h",
          .field = {.label = "Expiry",
                    .hint = "Withdraw stations that are silent for longer than (such as 6h; empty for never):"},
          .access = durationAccess(MEMBER(engine.expiry))},
         {.name = "deadline",
          .valueName = "TIME",
          .help = "Count the updates whose latency is longer, such as 5ms",
          .field = {.label = "Deadline", .hint = "Count updates whose latency is over (such as 5ms; empty for none):"},
          .access = durationAccess(MEMBER(engine.deadline))},
         {.name = "batch",
          .valueName = "N",
          .help = "Apply at most N updates a step; results stay the same",
          .access = numberAccess(MEMBER(engine.batchLimit), parseCount)},
         {.name = "threads",
          .valueName = "N",
          .help = "Use at most N cores for a batch on the CPU",
          .byDefault = "all",
          .access = numberAccess(MEMBER(engine.tuning.cpuThreads), parseThreads)},
         {.name = "resident",
          .help = "Keep a kernel waiting on the GPU: quicker lone updates, for more power",
          .access = switchAccess(MEMBER(engine.tuning.resident))}});
    add(Section::Forecast, {{.name = "forecast",
                             .valueName = "TIME|auto|off",
                             .help = "Forecast the median this far ahead, such as 6h",
                             .byDefault = "window: auto",
                             .field = {.label = "A&head", .hint = "such as 6h; empty to suit the data"},
                             .access = forecastAccess(MEMBER(forecast), MEMBER(engine.prediction.horizon))}});
    add(Section::StationForecast,
        {{.name = "station-forecast",
          .valueName = "TIME|auto|off",
          .help = "Forecast each station this far ahead; auto leaves out large and fast fleets",
          .byDefault = "window: auto",
          .field = {.label = "Ahea&d", .hint = "such as 6h; empty to suit the data, unless the fleet is large or fast"},
          .access = forecastAccess(MEMBER(stationForecast), MEMBER(engine.prediction.stationHorizon))}});
    add(Section::Predictor, {{.name = "predictor",
                              .valueName = "FILE.cu",
                              .help = "Run your own code after every update",
                              .field = {.label = "File", .hint = "a .cu file, for the GPU or the CPU"},
                              .access = textAccess(MEMBER(engine.prediction.predictor))},
                             {.name = "predict-on",
                              .valueName = "CHANNEL",
                              .help = "Only for this variable or group, such as WVHT or 'WVHT in North'",
                              .needs = "predictor",
                              .field = {.label = "&On", .hint = "all, or such as WVHT in North"},
                              .access = textAccess(MEMBER(engine.prediction.predictOn))},
                             {.name = "predict-every",
                              .valueName = "N|TIME",
                              .help = "Only after every Nth update, or once in this much data time",
                              .needs = "predictor",
                              .field = {.label = "&Every", .hint = "updates, or a time such as 5s"},
                              .access = valueAccess(MEMBER(engine.prediction.every), PredictEvery::parse,
                                                    [](const PredictEvery& every) { return every.text(); })}});
    add(Section::Checks, {{.name = "checks",
                           .type = Type::OptionalSwitch,
                           .help = "Check every station",
                           .byDefault = "window, --alerts, --check, --flags: on",
                           .field = {.label = "&Check every station"},
                           .access = switchAccess(MEMBER(checks))},
                          {.name = "check",
                           .valueName = "NAME=LIMITS",
                           .type = Type::Repeated,
                           .help = "Set range, spike, rate, flat, moved, outside, neighbours or silent, or NAME=off",
                           .field = {.label = "&Limits",
                                     .hint = "One a line; those not given are learnt from each station. For example: "
                                             "range=-2,40  spike=3,6  rate=2/1h  flat=3h,6h  silent=30m  outside=off"},
                           .access = listAccess(MEMBER(engine.prediction.limits))},
                          {.name = "flags",
                           .help = "Add each station's median, percentile and flags to the results",
                           .access = switchAccess(MEMBER(engine.prediction.flags))}});
    add(Section::Rules,
        {{.name = "alert",
          .valueName = "RULE",
          .type = Type::Repeated,
          .help = "Alert by a rule, such as 'p99 > 30 for 10s' or 'latency > 5ms'",
          .field = {.label = "&Rules",
                    .hint = "One a line. For example: p99 > 30 for 10s clear 28, or forecast < 0, or latency > 5ms"},
          .access = listAccess(MEMBER(engine.prediction.rules))}});
    return all;
}

#undef MEMBER

SettingType typeOf(const ReadingOption& option)
{
    if (option.valueName.empty()) {
        return SettingType::Switch;
    }
    if (option.columns != nullptr) {
        return SettingType::Columns;
    }
    return option.repeats ? SettingType::Repeated : SettingType::Text;
}

/// The reading options are declared in a lower layer, because an input's own options ("FILE?wide") need them there.
Setting settingFor(const ReadingOption& option)
{
    const auto parse = [&option](SettingValues& values, std::string_view text) {
        if (!option.valueName.empty() || text == "true") {
            option.set(values.source.columns, text);
        }
    };
    const auto print = [&option](const SettingValues& values) {
        const ColumnChoice& choice = values.source.columns;
        if (option.valueName.empty()) {
            return Texts{option.get(choice).empty() ? "false" : "true"};
        }
        return option.columns != nullptr ? choice.*option.columns : option.get(choice);
    };
    return {.name = option.name,
            .section = option.binary ? SettingSection::RawBinary : SettingSection::Reading,
            .valueName = option.valueName,
            .type = typeOf(option),
            .help = option.help,
            .field = option.field,
            .access = {parse, print}};
}

} // namespace

bool Setting::hasDefault(const SettingValues& values) const
{
    return access.print(values) == access.print(SettingValues());
}

void Setting::restore(SettingValues& values, const Texts& texts) const
{
    if (type == SettingType::Columns) {
        values.source.columns.*findReadingOption(name)->columns = texts;
        return;
    }
    for (const std::string& text : texts) {
        access.parse(values, text);
    }
}

std::span<const Setting> settingsTable()
{
    static const std::vector<Setting> table = [] {
        std::vector<Setting> all = declaredSettings();
        std::ranges::transform(readingOptions(), std::back_inserter(all), settingFor);
        std::ranges::stable_sort(all, {}, &Setting::section);
        return all;
    }();
    return table;
}

std::span<const Setting> settingsIn(SettingSection section)
{
    const auto found = std::ranges::equal_range(settingsTable(), section, {}, &Setting::section);
    return {found.begin(), found.end()};
}

const Setting& settingNamed(std::string_view name)
{
    const std::span<const Setting> table = settingsTable();
    const auto found = std::ranges::find(table, name, &Setting::name);
    if (found == table.end()) {
        throw std::out_of_range("the settings table has no " + inQuotes(name));
    }
    return *found;
}

} // namespace tidemark
