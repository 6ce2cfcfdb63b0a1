#pragma once

#include "engine/analysis/checks/fleet_ranks.h"

namespace tidemark {

/// The change of the fleet's median that the stations' own forecasts add up to.
class FleetOutlook {
public:
    /// A station without a forecast (NaN) is expected to stay as it is.
    void set(StationId id, double value, double forecast)
    {
        m_values.set(id, value);
        m_forecasts.set(id, std::isnan(forecast) ? value : forecast);
    }
    void withdraw(StationId id) { set(id, NAN, NAN); }
    /// NaN while it has no station.
    double change() { return m_forecasts.middle() - m_values.middle(); }

private:
    FleetRanks m_values;
    FleetRanks m_forecasts;
};

} // namespace tidemark
