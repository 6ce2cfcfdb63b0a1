#pragma once

#include "engine/analysis/predictor/prelude/cpu/mathematics.cuh"

// CUDA's intrinsics and atomics. The compiler is given the modes of <cfenv> as TIDEMARK_ROUND_rn, _rz, _ru and _rd.

extern "C" int fesetround(int) noexcept;

namespace tidemark_prelude {

/// The copies are volatile, so that the compiler leaves the operation between the two changes of mode.
template <int Mode, class Operation, class... Operand>
auto roundedTowards(Operation operation, Operand... operands)
{
    if constexpr (Mode == TIDEMARK_ROUND_rn) {
        return operation(operands...);
    } else {
        const auto copied = []<class T>(T operand) -> T {
            const volatile T copy = operand;
            return copy;
        };
        fesetround(Mode);
        const auto result = copied(operation(copied(operands)...));
        fesetround(TIDEMARK_ROUND_rn);
        return result;
    }
}

/// As on the GPU, a number out of range gives the nearest end. NaN gives the top bit, or 0 if both types have 32 bits.
template <class Whole, class Real>
Whole saturated(Real whole)
{
    constexpr auto topBit = static_cast<Whole>(1ULL << (8 * sizeof(Whole) - 1));
    constexpr Whole least = topBit < 0 ? topBit : 0;
    if (whole != whole) {
        return sizeof(Whole) + sizeof(Real) == 8 ? 0 : topBit;
    }
    return whole <= static_cast<Real>(least) ? least : whole >= static_cast<Real>(~least) ? ~least : Whole(whole);
}

/// Threads take turns, so nothing can come between the read and the write.
template <class T>
T replace(T* place, Just<T> value)
{
    const T old = *place;
    *place = value;
    return old;
}

} // namespace tidemark_prelude

// clang-format off
#define TIDEMARK_CAST(name, From, To) inline To name(From x) { return __builtin_bit_cast(To, x); }
TIDEMARK_CAST(__float_as_int, float, int) TIDEMARK_CAST(__int_as_float, int, float)
TIDEMARK_CAST(__float_as_uint, float, unsigned) TIDEMARK_CAST(__uint_as_float, unsigned, float)
TIDEMARK_CAST(__double_as_longlong, double, long long) TIDEMARK_CAST(__longlong_as_double, long long, double)

inline int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
inline double __hiloint2double(int high, int low) { return __longlong_as_double(1LL * high << 32 | unsigned(low)); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __mulhi(int x, int y) { return static_cast<int>(1LL * x * y >> 32); }
inline unsigned __umulhi(unsigned x, unsigned y) { return static_cast<unsigned>(1ULL * x * y >> 32); }
inline long long __mul64hi(long long x, long long y) { return __int128_t{x} * y >> 64; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return __uint128_t{x} * y >> 64; }

inline unsigned long long __brevll(unsigned long long x)
{
    unsigned long long reversed = 0;
    for (int bit = 0; bit < 64; ++bit) {
        reversed = reversed << 1 | (x >> bit & 1);
    }
    return reversed;
}
inline unsigned __brev(unsigned x) { return static_cast<unsigned>(__brevll(x) >> 32); }

inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
inline float __fdividef(float x, float y) { return x / y; }
inline float __powf(float x, float y) { return powf(x, y); }
inline void __sincosf(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
inline float __frsqrt_rn(float x) { return rsqrtf(x); }
#define TIDEMARK_QUICK(name) inline float __##name(float x) { return name(x); }
TIDEMARK_QUICK(expf) TIDEMARK_QUICK(exp10f) TIDEMARK_QUICK(logf) TIDEMARK_QUICK(log2f) TIDEMARK_QUICK(log10f)
TIDEMARK_QUICK(sinf) TIDEMARK_QUICK(cosf) TIDEMARK_QUICK(tanf)

#define TIDEMARK_ROUNDED(Result, name, mode, parameters, formula, ...)                                                 \
    inline Result name##_##mode parameters                                                                             \
    {                                                                                                                  \
        const auto operation = [] parameters -> Result { return formula; };                                            \
        return tidemark_prelude::roundedTowards<TIDEMARK_ROUND_##mode>(operation, __VA_ARGS__);                        \
    }
#define TIDEMARK_CONVERSIONS(T, name, Whole, mode, whole)                                                              \
    inline Whole __##T##2##name##_##mode(T x) { return tidemark_prelude::saturated<Whole>(whole(x)); }                 \
    TIDEMARK_ROUNDED(T, __##name##2##T, mode, (Whole x), static_cast<T>(x), x)
#define TIDEMARK_OPERATIONS(T, prefix, fused, mode, whole)                                                             \
    TIDEMARK_ROUNDED(T, prefix##add, mode, (T x, T y), x + y, x, y)                                                    \
    TIDEMARK_ROUNDED(T, prefix##sub, mode, (T x, T y), x - y, x, y)                                                    \
    TIDEMARK_ROUNDED(T, prefix##mul, mode, (T x, T y), x * y, x, y)                                                    \
    TIDEMARK_ROUNDED(T, prefix##div, mode, (T x, T y), x / y, x, y)                                                    \
    TIDEMARK_ROUNDED(T, prefix##rcp, mode, (T x), 1 / x, x)                                                            \
    TIDEMARK_ROUNDED(T, prefix##sqrt, mode, (T x), sqrt(x), x)                                                         \
    TIDEMARK_ROUNDED(T, fused, mode, (T x, T y, T z), fma(x, y, z), x, y, z)                                           \
    TIDEMARK_CONVERSIONS(T, int, int, mode, whole) TIDEMARK_CONVERSIONS(T, uint, unsigned, mode, whole)                \
    TIDEMARK_CONVERSIONS(T, ll, long long, mode, whole) TIDEMARK_CONVERSIONS(T, ull, unsigned long long, mode, whole)
#define TIDEMARK_MODE(mode, whole)                                                                                     \
    TIDEMARK_OPERATIONS(float, __f, __fmaf, mode, whole) TIDEMARK_OPERATIONS(double, __d, __fma, mode, whole)          \
    TIDEMARK_ROUNDED(float, __double2float, mode, (double x), static_cast<float>(x), x)
TIDEMARK_MODE(rn, rint) TIDEMARK_MODE(rz, trunc) TIDEMARK_MODE(ru, ceil) TIDEMARK_MODE(rd, floor)

#define TIDEMARK_ATOMIC(name, formula)                                                                                 \
    template <class T>                                                                                                 \
    T name(T* place, tidemark_prelude::Just<T> value) { return tidemark_prelude::replace(place, formula); }
#define TIDEMARK_ATOMICS(scope)                                                                                        \
    TIDEMARK_ATOMIC(atomicAdd##scope, *place + value) TIDEMARK_ATOMIC(atomicSub##scope, *place - value)                \
    TIDEMARK_ATOMIC(atomicMin##scope, min(*place, value)) TIDEMARK_ATOMIC(atomicMax##scope, max(*place, value))        \
    TIDEMARK_ATOMIC(atomicAnd##scope, *place & value) TIDEMARK_ATOMIC(atomicOr##scope, *place | value)                 \
    TIDEMARK_ATOMIC(atomicXor##scope, *place ^ value) TIDEMARK_ATOMIC(atomicExch##scope, value)                        \
    TIDEMARK_ATOMIC(atomicInc##scope, *place >= value ? 0 : *place + 1)                                                \
    TIDEMARK_ATOMIC(atomicDec##scope, *place == 0 || *place > value ? value : *place - 1)                              \
    template <class T>                                                                                                 \
    T atomicCAS##scope(T* place, tidemark_prelude::Just<T> expected, tidemark_prelude::Just<T> value)                  \
    {                                                                                                                  \
        return tidemark_prelude::replace(place, *place == expected ? value : *place);                                  \
    }                                                                                                                  \
    inline void __threadfence##scope() {}
TIDEMARK_ATOMICS() TIDEMARK_ATOMICS(_block) TIDEMARK_ATOMICS(_system)

template <class T>
T __ldg(const T* place) { return *place; }
// clang-format on
