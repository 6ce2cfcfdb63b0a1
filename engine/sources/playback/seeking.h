#pragma once

#include "engine/sources/playback/merged_streams.h"

namespace tidemark {

/// Sends `step` with the content of the streams' next step. False if a seek or a stop was requested instead.
bool sendNext(const SourceStep& step, MergedStreams& streams, SourceOutput& output);

/// Brings the output to the state that the steps before `target` lead to, without results. False if a seek or a stop
/// was requested meanwhile.
bool skipTo(Time target, bool seekable, MergedStreams& streams, SourceOutput& output);

} // namespace tidemark
