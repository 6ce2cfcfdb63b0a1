#pragma once

#include "engine/core/quantiles.h"
#include "engine/core/time.h"
#include "engine/index/backend.h"

// Reads and writes the values of settings. Each parser throws std::invalid_argument.

namespace tidemark {

BackendChoice parseBackend(std::string_view text);
std::string formatBackend(BackendChoice choice);
Precision parsePrecision(std::string_view text);
std::string formatPrecision(Precision precision);
/// Reads a whole number above 0.
std::size_t parseCount(std::string_view text);
unsigned parseThreads(std::string_view text);
/// Reads a GPU's number, from 0.
int parseDevice(std::string_view text);
/// Reads "512M" or "1.5GiB". K, M, G and T are powers of 1,024, however they are spelled.
std::size_t parseBytes(std::string_view text);
std::string formatBytes(std::size_t bytes);
Time parseTime(std::string_view text);
std::string formatQuantiles(const Quantiles& quantiles);

} // namespace tidemark
