#pragma once

#include "engine/index/pass_limits.h"

#include <algorithm>
#include <cstddef>

namespace tidemark {

/// Tells from the latest batches whether the stream is quiet, is a backlog, or lies between the two.
class StreamLoad {
public:
    /// For fewer steps, waking another thread takes the engine as long as the later stages do.
    static constexpr std::size_t fewestToHandOver = 16;
    static constexpr std::size_t fewestInABacklog = maxPassUpdates / 2;

    /// Call it for each batch that the index has applied.
    void add(std::size_t steps, bool othersFollow)
    {
        m_smallInARow = countedOn(m_smallInARow, steps < fewestToHandOver && !othersFollow);
        m_shortInARow = countedOn(m_shortInARow, steps < fewestInABacklog);
    }

    /// In a busy stream the later stages' state is in another core's cache, so a few small batches do not count.
    bool isQuiet() const { return m_smallInARow >= smallInAQuietStream; }
    /// A backlog has short batches too, where a feed's ring ends, but only a few in a row.
    bool isBacklog() const { return m_shortInARow < shortAfterABacklog; }

private:
    static constexpr int smallInAQuietStream = 5;
    static constexpr int shortAfterABacklog = 4;
    static constexpr int mostCounted = std::max(smallInAQuietStream, shortAfterABacklog);

    static int countedOn(int count, bool goesOn) { return goesOn ? std::min(count + 1, mostCounted) : 0; }

    int m_smallInARow = mostCounted;
    int m_shortInARow = mostCounted;
};

} // namespace tidemark
