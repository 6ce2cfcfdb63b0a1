#pragma once

// What passes between Tidemark and a predictor's library. Both compile this file, so it includes nothing.
//
// The predictor runs on stacks of its own, and never calls the host: it switches back with a request. So it can be
// abandoned at any point without leaving the host in the middle of something.

namespace tidemark_prelude {

/// As in Boost.Context: the context that has just been left, and what it has passed on.
struct Transfer {
    void* context;
    void* data;
};

enum class Request : unsigned char {
    /// The run has ended.
    Nothing,
    ValueKey,
    Station,
    CountBelow,
    Sum,
    Keys,
    Print,
    Trap,
    Deadlock,
};

inline constexpr unsigned scanStacks = 256;
inline constexpr unsigned long stackBytes = 1UL << 20;

// NOLINTBEGIN(modernize-avoid-c-arrays): a predictor has no standard library.
struct Link {
    /// Boost.Context's jump_fcontext and make_fcontext.
    void (*jump)();
    void (*make)();
    void* state;
    /// The members have yet to get their first values.
    bool starts;

    // The update.
    bool wide;
    bool ownWide;
    unsigned count;
    unsigned ownCount;
    unsigned station;
    long long time;
    const void* ownReadings;
    /// One answer to Request::ValueKey is given in advance, which spares most simple predictors a switch to the host.
    unsigned likelyRank;
    unsigned long long likelyKey;
    /// Null until the host has handed over the sorted array.
    const unsigned long long* keys;

    // A request and its answer.
    Request request;
    unsigned rank;
    unsigned end;
    double limit;
    unsigned long long answer;

    unsigned char row[256];
    long long sum[68];
    char text[4096];
    /// The tops of the stacks for scan().
    void* stacks[scanStacks];
};
// NOLINTEND(modernize-avoid-c-arrays)

/// The library has one of these, named tidemarkLibrary.
struct Library {
    const char* outputNames;
    unsigned long long stateBytes;
    unsigned long long rowBytes;
    unsigned long long outputBytes;
    bool scans;
    /// It is passed the Link, and does one run each time that it is resumed after Request::Nothing.
    void (*main)(Transfer);
};

} // namespace tidemark_prelude
