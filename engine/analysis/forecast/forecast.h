#pragma once

#include "engine/analysis/saved_reading.h"
#include "engine/core/time.h"

#include <array>
#include <cstdint>
#include <limits>

namespace tidemark {

inline constexpr std::array<std::string_view, 3> stationForecastColumns = {"station_forecast", "station_low",
                                                                           "station_high"};

/// All three are NaN while there is no forecast.
struct Forecast {
    double value = std::numeric_limits<double>::quiet_NaN();
    double lower = value;
    double upper = value;

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(SavedNumber{value}, SavedNumber{lower}, SavedNumber{upper});
    }
};

/// A station's last report, and the forecast that was made from it.
struct StationOutlook {
    Time from;
    double value = 0;
    Time until;
    Forecast forecast;
};

/// The score of the forecasts whose outcome is known. Only the last forecast of each tick counts.
struct ForecastScore {
    std::uint64_t forecasts = 0;
    std::uint64_t covered = 0;
    /// Sums of absolute errors.
    double error = 0;
    double errorOfPersistence = 0;

    /// Below 1 is better than forecasting "no change". Empty until the value has changed.
    std::optional<double> relativeError() const
    {
        return errorOfPersistence > 0 ? std::optional(error / errorOfPersistence) : std::nullopt;
    }
    double coverage() const { return static_cast<double>(covered) / static_cast<double>(forecasts); }

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(forecasts, covered, error, errorOfPersistence);
    }
};

struct ForecastStatus {
    /// Empty until the horizon has been chosen.
    std::optional<Duration> horizon;
    ForecastScore score;
    /// See StationObserver::setMayGiveUp().
    bool hasGivenUp = false;

    /// "0.64 times the error of persistence; the interval held in 90.2% of 720 forecasts", or that it is warming up.
    std::string describe() const;
};

} // namespace tidemark
