#pragma once

#include "engine/analysis/channel_scope.h"
#include "engine/core/quantiles.h"
#include "engine/core/time.h"

#include <array>
#include <cstdint>
#include <vector>

namespace tidemark {

inline constexpr std::array<std::string_view, 3> forecastColumns = {"forecast", "lower", "upper"};
/// The last six are the flags of the first six checks.
inline constexpr std::array<std::string_view, 8> flagColumns = {
    "station_median", "percentile", "range_flag", "spike_flag", "rate_flag", "flat_flag", "moved_flag", "outside_flag"};

/// It follows those if a limit names its check.
inline constexpr std::string_view neighboursFlagColumn = "neighbours_flag";

inline constexpr std::size_t maxPredictorOutputs = 32;

/// Whether Tidemark itself uses this name for a column or a rule's subject, so that a predictor's output cannot.
bool isBuiltInColumn(std::string_view name);
/// Why these names cannot be a predictor's outputs, or "" if they can.
std::string whyUnfitAsOutputs(const std::vector<std::string>& names);

/// When the predictor runs: once in every `updates` updates, or at the first update in each `time` of data time.
struct PredictEvery {
    std::uint64_t updates = 1;
    std::optional<Duration> time;

    /// Reads "100" or "5s". Throws std::invalid_argument.
    static PredictEvery parse(std::string_view text);
    std::string text() const;

    bool operator==(const PredictEvery&) const = default;
};

/// What the engine works out beside the results. Checks and rules are kept as the user wrote them.
struct PredictionSettings {
    bool forecast = false;
    /// If empty, the horizon is chosen from the pace of the data.
    std::optional<Duration> horizon;

    bool stationForecast = false;
    /// If empty, it is chosen in the same way, and a large or fast fleet gets no forecast unless a rule needs it.
    std::optional<Duration> stationHorizon = std::nullopt;

    bool checks = false;
    /// As for CheckSettings::parse, but a ChannelScope may follow the check's name.
    std::vector<std::string> limits;
    /// Whether each update's verdict is among the columns.
    bool flags = false;
    /// See AlertRule::parse.
    std::vector<std::string> rules;

    /// The path of the user's kernel, or empty.
    std::string predictor;
    PredictEvery every;
    /// The channels that the predictor runs on, as ChannelScope::parse reads them. Empty for all.
    std::string predictOn = {};

    /// The limits and rules that apply there. The limits have lost their scopes, and the narrowest come last.
    PredictionSettings forChannel(const ChannelName& channel) const;
    /// Whether any limit, of any channel, turns the `neighbours` check on by name.
    bool namesNeighbours() const;
    bool predictsOn(const ChannelName& channel) const;
    /// Whether a limit of the `silent` check names a group in this variable.
    bool hasSilenceLimitsOfGroups(const std::string& variable) const;
    /// A rule, a limit or --predict-on that names a variable, a group or a station.
    struct Naming {
        /// Such as `the rule "p99 of WVHT > 4"`.
        std::string what;
        ChannelScope scope;
        std::string station = {};
        /// As the user wrote it.
        std::string text = {};
    };
    std::vector<Naming> namings() const;

    /// Throws std::invalid_argument. With a predictor, a rule may name any subject that could be one of its outputs.
    /// Without one, it may name the outputs that a recording holds.
    void validate(const Quantiles& quantiles, const std::vector<std::string>& recordedOutputs = {}) const;
    /// Whether validate() would let this rule's subject pass.
    bool allowsRule(const std::string& rule, const Quantiles& quantiles,
                    const std::vector<std::string>& recordedOutputs) const;

    bool operator==(const PredictionSettings&) const = default;
};

/// Returns the median's index among the quantiles.
std::optional<std::size_t> medianAmong(const Quantiles& quantiles);
/// Returns the quantiles with the median appended, if it is missing and there is room.
Quantiles withMedian(const Quantiles& quantiles);
/// Returns the index of the quantile that a column name such as "p99" stands for.
std::optional<std::size_t> quantileNamed(std::string_view column, const Quantiles& quantiles);

} // namespace tidemark
