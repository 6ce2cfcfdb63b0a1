#pragma once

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

/// Whether a column or a rule's subject may have this name without any predictor.
bool isBuiltInColumn(std::string_view name);

/// After every so many updates, or at the first update in each stretch of data time.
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
    /// Nothing to have it chosen from the pace of the data.
    std::optional<Duration> horizon;

    bool checks = false;
    /// See CheckSettings::parse.
    std::vector<std::string> limits;
    /// Whether each update's verdict is among the columns.
    bool flags = false;
    /// See AlertRule::parse.
    std::vector<std::string> rules;

    /// The path of the user's kernel, or empty.
    std::string predictor;
    PredictEvery every;

    /// Throws std::invalid_argument. A rule on a name that only the predictor could have passes.
    void validate(const Quantiles& quantiles) const;

    bool operator==(const PredictionSettings&) const = default;
};

/// Where the median is among them.
std::optional<std::size_t> medianAmong(const Quantiles& quantiles);
/// With the median added at the end, if it is missing and there is room.
Quantiles withMedian(const Quantiles& quantiles);
/// The place of "p99" among them.
std::optional<std::size_t> quantileNamed(std::string_view column, const Quantiles& quantiles);

} // namespace tidemark
