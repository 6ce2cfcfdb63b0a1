#pragma once

#include "engine/sources/playback/merged_streams.h"

namespace tidemark {

/// Tells an engine which outputs the streams have, before their first step, or says why it gets none.
void introduceOutputs(Time position, const MergedStreams& streams, SourceOutput& output);

/// Sends `step` with the content of the streams' next step. False if a seek or a stop was requested instead.
bool sendNext(const SourceStep& step, MergedStreams& streams, SourceOutput& output);

/// Brings the output to the state that the steps before `target` lead to, without results. False if a seek or a stop
/// was requested meanwhile.
bool skipTo(Time target, bool seekable, MergedStreams& streams, SourceOutput& output);

} // namespace tidemark
