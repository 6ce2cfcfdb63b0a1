#pragma once

#include "engine/analysis/saved_reading.h"
#include "engine/core/time.h"

#include <cstdint>
#include <limits>

namespace tidemark {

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

/// The score of the forecasts whose outcome is known. Only the last forecast of each tick counts.
struct ForecastScore {
    std::uint64_t forecasts = 0;
    std::uint64_t covered = 0;
    /// Sums of absolute errors.
    double error = 0;
    double errorOfPersistence = 0;

    /// Below 1 is better than forecasting "no change". Empty until the median has changed.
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

    /// "0.64 times the error of persistence; the interval held in 90.2% of 720 forecasts", or that it is warming up.
    std::string describe() const;
};

} // namespace tidemark
