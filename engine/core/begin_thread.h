#pragma once

namespace tidemark {

/// A thread that does lasting work calls this first. The name shows in a profiler, and has at most 15 characters.
///
/// It also clears the upper halves of the vector registers. A thread inherits them from the one that made it, where a
/// library may have left them in use. On Intel processors each change between SSE and AVX instructions, as within
/// exp(), then takes about a hundred nanoseconds, for as long as the thread lives.
void beginThread(const char* name);

} // namespace tidemark
