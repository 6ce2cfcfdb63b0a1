#pragma once

#include "engine/core/series/channel_name.h"
#include "engine/sources/files/file_preview.h"
#include "engine/sources/source.h"
#include "engine/sources/source_spec.h"

namespace tidemark {

bool isSimulator(std::string_view input);

/// Whether any of its inputs is live. Throws UsageError.
bool isLive(const SourceSpec& spec);

/// How long sources that are named later wait for this one to state its unit. A link may stay silent for good, and a
/// pipe seldom does. Files are waited for without a limit.
std::optional<Duration> patienceForUnit(const SourceSpec& spec, bool live);

/// Returns one spec for all inputs that can play together in time order, and one for each live input or series of
/// followed files, in the order of their first inputs. Throws UsageError.
std::vector<SourceSpec> splitByKind(const SourceSpec& spec);

/// Opens nothing yet. `spec` is one of those that splitByKind returns. Throws UsageError, and InputError for a
/// file of settings or secrets that cannot be read.
std::unique_ptr<Source> createSource(const SourceSpec& spec);

/// The quantiles of the first recording among the inputs. Throws InputError.
std::optional<Quantiles> recordedQuantiles(const SourceSpec& spec);
/// Whether its results have variables and groups. Throws InputError.
ChannelColumns channelColumnsOf(const SourceSpec& spec);

/// The names of the outputs that a replay would show, if its only input is a recording. Throws InputError.
std::vector<std::string> recordedOutputs(const SourceSpec& spec);

/// Checks what can be checked quickly, and returns how the first file would be read, if there is one.
/// Throws UsageError or InputError.
Layout inspect(const SourceSpec& spec);
/// Like inspect(), but also returns the first rows.
Preview preview(const SourceSpec& spec, std::size_t mostRows);

} // namespace tidemark
