#pragma once

#include "engine/net/url.h"
#include "engine/recording/store/keep_limit.h"

namespace tidemark {

// Each throws std::invalid_argument.

/// Reads "30d", "100G" or "30d,100G". "5m" is minutes, and "5M" is MiB.
KeepLimit parseKeepLimit(std::string_view text);
/// Reads "9464", "0.0.0.0:9464" or "[::1]:9464". Without a host it is 127.0.0.1.
Endpoint parseListeningAddress(std::string_view text);

} // namespace tidemark
