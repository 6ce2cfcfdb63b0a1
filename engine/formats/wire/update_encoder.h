#pragma once

#include "engine/core/batch.h"
#include "engine/core/time.h"

#include <vector>

namespace tidemark {

enum class WireFormat { Json, Csv, Binary, CheckedBinary };

/// The text as a JSON string, with its quotes.
std::string jsonString(std::string_view text);

/// Writes updates so that they read back bit for bit. Bare CSV lines have no time.
class UpdateEncoder {
public:
    explicit UpdateEncoder(WireFormat format) : m_format(format) {}

    /// `id` is the caller's number for the station. The readings must be finite. A frame takes their width.
    void append(std::string& out, StationId id, std::string_view station, std::optional<Time> time, Readings readings);

private:
    const std::string& lineStart(StationId id, std::string_view station);

    WireFormat m_format;
    std::vector<std::string> m_lineStarts;
};

} // namespace tidemark
