#pragma once

#include "engine/analysis/predictor/prelude/cpu/requests.cuh"

namespace tidemark_prelude {

/// The threads of one block, as fibers on one core. A thread runs until it ends or has to wait for others. They start
/// in order of their numbers, and go on in the order they came, so a run always has the same result.
///
/// Outside scan() the block has one thread, which never waits.
class Block {
public:
    static constexpr unsigned mostThreads = scanStacks;
    static constexpr unsigned lanes = 32;

    /// Runs `body` on each thread.
    void run(void (*body)());

    /// Waits for all threads that have not ended. Returns how many of them have voted yes.
    unsigned meet(bool vote)
    {
        m_votes += vote ? 1 : 0;
        m_waiting[m_waitingCount++] = static_cast<unsigned char>(threadIdx.x);
        releaseBlockIfAllWait();
        wait();
        return m_lastVotes;
    }

    /// It changes whenever the threads have met.
    unsigned long long meetings() const { return m_meetings; }

    struct Exchanged {
        /// What the lane asked for has offered.
        unsigned long long value;
        /// The lanes that have offered anything but 0.
        unsigned ballot;
    };

    /// Waits for the lanes of this warp that are in the mask and have not ended.
    Exchanged exchange(unsigned mask, unsigned long long offered, unsigned fromLane)
    {
        const unsigned thread = threadIdx.x;
        m_lanes[thread] = {offered, fromLane, mask | 1U << thread % lanes, {}};
        m_waitingLanes[thread / lanes] |= 1U << thread % lanes;
        releaseLanesIfAllWait(thread);
        wait();
        return m_lanes[thread].result;
    }

    unsigned liveLanes() const { return m_liveLanes[threadIdx.x / lanes]; }

private:
    struct Lane {
        unsigned long long offered;
        unsigned from;
        unsigned mask;
        Exchanged result;
    };

    void begin(unsigned threads)
    {
        m_unstarted = m_live = m_threads = threads;
        for (unsigned& live : m_liveLanes) {
            live = threads == 1 ? 1 : ~0U;
        }
    }

    void makeReady(unsigned thread) { m_ready[m_readyEnd++ % mostThreads] = static_cast<unsigned char>(thread); }

    void releaseBlockIfAllWait()
    {
        if (m_waitingCount == m_live) {
            for (unsigned i = 0; i < m_waitingCount; ++i) {
                makeReady(m_waiting[i]);
            }
            m_lastVotes = m_votes;
            m_votes = m_waitingCount = 0;
            ++m_meetings;
        }
    }

    void releaseLanesIfAllWait(unsigned thread)
    {
        const unsigned warp = thread / lanes;
        const unsigned group = m_lanes[thread].mask & m_liveLanes[warp];
        if ((group & ~m_waitingLanes[warp]) != 0) {
            return;
        }
        Lane* const all = m_lanes + warp * lanes;
        unsigned ballot = 0;
        for (unsigned lane = 0; lane < lanes; ++lane) {
            if (all[lane].mask != m_lanes[thread].mask && (group >> lane & 1) != 0) {
                return; // That lane has an earlier meeting to finish.
            }
            ballot |= all[lane].offered != 0 ? 1U << lane : 0;
        }
        m_waitingLanes[warp] &= ~group;
        for (unsigned rest = group; rest != 0; rest &= rest - 1) {
            const unsigned lane = __builtin_ctz(rest);
            const unsigned from = (group >> all[lane].from & 1) != 0 ? all[lane].from : lane;
            all[lane].result = {all[from].offered, ballot & group};
            makeReady(warp * lanes + lane);
        }
    }

    /// The others may have been waiting only for this thread.
    void endThread()
    {
        const unsigned warp = threadIdx.x / lanes;
        m_liveLanes[warp] &= ~(1U << threadIdx.x % lanes);
        for (unsigned rest = m_waitingLanes[warp]; rest != 0; rest &= (rest - 1) & m_waitingLanes[warp]) {
            releaseLanesIfAllWait(warp * lanes + __builtin_ctz(rest));
        }
        --m_live;
        releaseBlockIfAllWait();
    }

    /// The context that is switched to stores that of this fiber in `own`.
    static void switchTo(void* context, void*& own) { keep(jump(context, &own)); }
    static void keep(Transfer left) { *static_cast<void**>(left.data) = left.context; }

    void* idleFiber()
    {
        if (m_idleCount > 0) {
            return m_idle[--m_idleCount];
        }
        using Make = void* (*)(void*, size_t, void (*)(Transfer));
        return reinterpret_cast<Make>(link->make)(link->stacks[m_fibers++], stackBytes, work);
    }

    unsigned takeReady()
    {
        if (m_readyStart == m_readyEnd) {
            giveUp(Request::Deadlock);
        }
        return m_ready[m_readyStart++ % mostThreads];
    }

    void wait()
    {
        const unsigned thread = threadIdx.x;
        if (m_unstarted > 0) {
            switchTo(idleFiber(), m_contexts[thread]);
        } else if (const unsigned next = takeReady(); next != thread) {
            switchTo(m_contexts[next], m_contexts[thread]);
        }
        threadIdx.x = thread;
    }

    static void work(Transfer left);

    void (*m_body)() = nullptr;
    unsigned m_threads = 1;
    unsigned m_unstarted = 0;
    unsigned m_live = 1;
    unsigned m_liveLanes[mostThreads / lanes] = {1};

    unsigned char m_ready[mostThreads] = {};
    unsigned m_readyStart = 0;
    unsigned m_readyEnd = 0;

    unsigned char m_waiting[mostThreads] = {};
    unsigned m_waitingCount = 0;
    unsigned m_votes = 0;
    unsigned m_lastVotes = 0;
    unsigned long long m_meetings = 0;

    Lane m_lanes[mostThreads] = {};
    unsigned m_waitingLanes[mostThreads / lanes] = {};

    void* m_caller = nullptr;
    void* m_contexts[mostThreads] = {};
    void* m_idle[mostThreads] = {};
    unsigned m_idleCount = 0;
    unsigned m_fibers = 0;
};

inline constinit Block block;

inline void Block::run(void (*body)())
{
    m_body = body;
    begin(mostThreads);
    switchTo(idleFiber(), m_caller);
    begin(1);
    m_unstarted = threadIdx.x = 0;
}

/// A fiber takes on one thread after another, so a thread that never waits costs no switch.
inline void Block::work(Transfer left)
{
    keep(left);
    while (true) {
        while (block.m_unstarted > 0) {
            threadIdx.x = block.m_threads - block.m_unstarted--;
            block.m_body();
            block.endThread();
        }
        void* const next = block.m_live == 0 ? block.m_caller : block.m_contexts[block.takeReady()];
        switchTo(next, block.m_idle[block.m_idleCount++]);
    }
}

} // namespace tidemark_prelude
