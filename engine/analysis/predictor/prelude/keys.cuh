#pragma once

#include "engine/analysis/predictor/prelude/digits.cuh"
#include "engine/analysis/predictor/prelude/exact_sum.cuh"

// The index's keys as a predictor reads them. engine/index/entry_key.h has their layout.

namespace tidemark_prelude {

inline constexpr unsigned none = ~0U;

/// A reading at the index's width.
struct Value {
    float narrow;
    double wide;
    bool isWide;

    __device__ static Value of(float reading) { return {reading, 0, false}; }
    __device__ static Value of(double reading) { return {0, reading, true}; }
    __device__ static Value missing() { return of(__uint_as_float(0x7fc00000)); }

    __device__ float asFloat() const { return isWide ? narrowed(wide) : narrow; }
    __device__ double exact() const { return isWide ? wide : widened(narrow); }
};

struct Entry {
    Value value;
    unsigned station;
};

__device__ inline float readingOf(unsigned valueKey)
{
    return __uint_as_float(valueKey >> 31 != 0 ? valueKey ^ 1U << 31 : ~valueKey);
}

__device__ inline double readingOf(unsigned long long valueKey)
{
    return __longlong_as_double(static_cast<long long>(valueKey >> 63 != 0 ? valueKey ^ 1ULL << 63 : ~valueKey));
}

__device__ inline unsigned stationOf(unsigned long long firstWord)
{
    return static_cast<unsigned>(firstWord) >> 12;
}

/// What the function of a reduction is given. Before the least reading comes NaN.
struct Reading {
    Value own;
    Value before;
    unsigned station;

    __device__ float value() const { return own.asFloat(); }
    __device__ double exactValue() const { return own.exact(); }
    __device__ float previous() const { return before.asFloat(); }
    __device__ double exactPrevious() const { return before.exact(); }
};

/// The result of a search.
struct Found {
    double value;
    unsigned rank;
};

/// Floats are compared as they are, which is quicker, and all other numbers as doubles.
__device__ inline float comparable(float number)
{
    return number;
}

template <class Number>
__device__ double comparable(Number number)
{
    return static_cast<double>(number);
}

/// The greatest of the numbers offered, and the first place where it was.
template <class Number>
struct Greatest {
    Number value = -__uint_as_float(0x7f800000);
    unsigned place = none;

    /// Places must come in ascending order.
    __device__ void offer(Number number, unsigned at)
    {
        place = number > value ? at : place;
        value = number > value ? number : value;
    }
};

/// Tells the readings that are less than a number from the others, without widening each.
class Limit {
public:
    __device__ explicit Limit(double limit) : m_wide(limit), m_narrow(narrowed(limit))
    {
        if (widened(m_narrow) < limit) {
            m_narrow = nextafterf(m_narrow, __uint_as_float(0x7f800000));
        }
    }

    __device__ bool isAbove(Value value) const { return value.isWide ? value.wide < m_wide : value.narrow < m_narrow; }
    __device__ unsigned long long bits() const { return static_cast<unsigned long long>(__double_as_longlong(m_wide)); }

private:
    double m_wide;
    float m_narrow;
};

/// Keys in ascending order. One thread does all the work of each function.
struct SortedKeys {
    /// A narrow key is one word. A wide one is two: the station, and then the value.
    const unsigned long long* words;
    unsigned count;
    bool wide;

    __device__ Entry at(unsigned place) const
    {
        if (wide) {
            return {Value::of(readingOf(words[2ULL * place + 1])), stationOf(words[2ULL * place])};
        }
        return {Value::of(readingOf(static_cast<unsigned>(words[place] >> 32))), stationOf(words[place])};
    }

    __device__ unsigned countBelow(Limit limit) const
    {
        unsigned low = 0;
        for (unsigned high = count; low < high;) {
            if (const unsigned middle = low + (high - low) / 2; limit.isAbove(at(middle).value)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    __device__ double sum(unsigned first, unsigned end) const
    {
        const SortedKeys part{words + (wide ? 2ULL : 1ULL) * first, end - first, wide};
        return part.sumOf([](const Reading& reading) { return reading.exactValue(); });
    }

    template <class Function>
    __device__ double sumOf(const Function& function) const
    {
        ExactSum total{};
        Adder<ExactSum> adder(total);
        walk([&](const Reading& reading, unsigned) { adder.add(static_cast<double>(function(reading))); });
        adder.flush();
        return total.rounded();
    }

    /// The rank is `none` if nothing was found.
    template <class Function>
    __device__ Found greatest(const Function& function) const
    {
        Greatest<decltype(comparable(function(Reading{})))> best;
        walk([&](const Reading& reading, unsigned place) { best.offer(comparable(function(reading)), place); });
        return {best.value, best.place};
    }

    template <class Visit>
    __device__ void walk(const Visit& visit) const
    {
        Value before = Value::missing();
        for (unsigned place = 0; place < count; ++place) {
            const Entry entry = at(place);
            visit(Reading{entry.value, before, entry.station}, place);
            before = entry.value;
        }
    }
};

} // namespace tidemark_prelude
