#pragma once

#include "engine/core/time.h"
#include "engine/index/backend.h"

namespace tidemark {

// Values that the command line and workspaces both take. Each throws std::invalid_argument.

BackendChoice parseBackend(std::string_view text);
std::string_view nameOf(BackendChoice choice);
/// A whole number above 0.
std::size_t parseCount(std::string_view text);
unsigned parseThreads(std::string_view text);
/// A card's number, from 0.
int parseDevice(std::string_view text);
/// Reads "512M" or "1.5GiB". K, M, G and T are powers of 1,024, however they are spelled.
std::size_t parseBytes(std::string_view text);
std::string formatBytes(std::size_t bytes);
Time parseTime(std::string_view text);
/// Reads "6h", "auto" or "off", and returns whether to forecast.
bool parseForecast(std::string_view text, std::optional<Duration>& horizon);

} // namespace tidemark
