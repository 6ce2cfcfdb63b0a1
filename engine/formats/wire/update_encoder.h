#pragma once

#include "engine/core/batch.h"
#include "engine/core/series/location.h"
#include "engine/core/series/series_name.h"
#include "engine/core/time.h"

#include <map>
#include <vector>

namespace tidemark {

enum class WireFormat { Json, Csv, Binary, CheckedBinary };

/// The text as a JSON string, with its quotes.
std::string jsonString(std::string_view text);

/// Writes updates so that they read back bit for bit. Bare CSV lines have only the station and the readings.
class UpdateEncoder {
public:
    explicit UpdateEncoder(WireFormat format) : m_format(format) {}

    /// `id` is the caller's number for the series, and `name` is its packed name. The readings must be finite. A frame
    /// takes their width.
    void append(std::string& out, StationId id, std::string_view name, std::optional<Time> time, Readings readings,
                std::optional<Location> location = std::nullopt);
    /// The caller starts to number its series anew.
    void forgetIds() { m_lineStarts = {}; }
    /// Updates of these variables carry their units from now on.
    void setUnits(const std::vector<Variable>& variables);

private:
    const std::string& lineStart(StationId id, std::string_view name);
    std::string_view unitOf(std::string_view variable) const;

    WireFormat m_format;
    std::vector<std::string> m_lineStarts;
    std::map<std::string, std::string, std::less<>> m_units;
};

} // namespace tidemark
