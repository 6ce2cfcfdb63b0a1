#pragma once

#include "engine/analysis/predictor/prelude/cpu/language.cuh"

// CUDA's mathematical functions. Most are the C library's. The overloads are just those of NVRTC, so that a call has
// the same type on both backends: fmax(0, 1.5F) is a float, and sqrt(2) is ambiguous.

// clang-format off
#define TIDEMARK_UNARY_TO(Double, Float, name)                                                                         \
    extern "C" Double name(double) noexcept;                                                                           \
    extern "C" Float name##f(float) noexcept;                                                                          \
    inline Float name(float x) { return name##f(x); }
#define TIDEMARK_UNARY(name) TIDEMARK_UNARY_TO(double, float, name)

#define TIDEMARK_BINARY(name)                                                                                          \
    extern "C" double name(double, double) noexcept;                                                                   \
    extern "C" float name##f(float, float) noexcept;                                                                   \
    inline float name(float x, float y) { return name##f(x, y); }

#define TIDEMARK_WITH(name, ForDouble, ForFloat)                                                                       \
    extern "C" double name(double, ForDouble) noexcept;                                                                \
    extern "C" float name##f(float, ForFloat) noexcept;                                                                \
    inline float name(float x, ForFloat other) { return name##f(x, other); }

/// For those that the C library lacks.
#define TIDEMARK_FORMULA(name, formula)                                                                                \
    inline double name(double x) { return formula; }                                                                   \
    inline float name##f(float x) { return static_cast<float>(name(static_cast<double>(x))); }                         \
    inline float name(float x) { return name##f(x); }

TIDEMARK_UNARY(sin) TIDEMARK_UNARY(cos) TIDEMARK_UNARY(tan) TIDEMARK_UNARY(asin) TIDEMARK_UNARY(acos)
TIDEMARK_UNARY(atan) TIDEMARK_UNARY(sinh) TIDEMARK_UNARY(cosh) TIDEMARK_UNARY(tanh) TIDEMARK_UNARY(asinh)
TIDEMARK_UNARY(acosh) TIDEMARK_UNARY(atanh) TIDEMARK_UNARY(exp) TIDEMARK_UNARY(exp2) TIDEMARK_UNARY(exp10)
TIDEMARK_UNARY(expm1) TIDEMARK_UNARY(log) TIDEMARK_UNARY(log2) TIDEMARK_UNARY(log10) TIDEMARK_UNARY(log1p)
TIDEMARK_UNARY(logb) TIDEMARK_UNARY(sqrt) TIDEMARK_UNARY(cbrt) TIDEMARK_UNARY(erf) TIDEMARK_UNARY(erfc)
TIDEMARK_UNARY(lgamma) TIDEMARK_UNARY(tgamma) TIDEMARK_UNARY(fabs) TIDEMARK_UNARY(floor) TIDEMARK_UNARY(ceil)
TIDEMARK_UNARY(trunc) TIDEMARK_UNARY(round) TIDEMARK_UNARY(rint) TIDEMARK_UNARY(nearbyint)
TIDEMARK_UNARY_TO(int, int, ilogb) TIDEMARK_UNARY_TO(long, long, lrint) TIDEMARK_UNARY_TO(long, long, lround)
TIDEMARK_UNARY_TO(long long, long long, llrint) TIDEMARK_UNARY_TO(long long, long long, llround)
TIDEMARK_BINARY(pow) TIDEMARK_BINARY(atan2) TIDEMARK_BINARY(hypot) TIDEMARK_BINARY(fmod) TIDEMARK_BINARY(remainder)
TIDEMARK_BINARY(fdim) TIDEMARK_BINARY(copysign) TIDEMARK_BINARY(nextafter)
TIDEMARK_WITH(ldexp, int, int) TIDEMARK_WITH(scalbn, int, int) TIDEMARK_WITH(frexp, int*, int*)
TIDEMARK_WITH(modf, double*, float*)
TIDEMARK_FORMULA(rsqrt, 1 / sqrt(x)) TIDEMARK_FORMULA(rcbrt, 1 / cbrt(x))
TIDEMARK_FORMULA(normcdf, erfc(-x / sqrt(2.0)) / 2)
// The argument is reduced first, so that the zeros are exact.
TIDEMARK_FORMULA(sinpi, sin((x - rint(x)) * acos(-1.0)) * (fmod(rint(x), 2.0) == 0 ? 1 : -1))
TIDEMARK_FORMULA(cospi, sinpi(0.5 - fabs(remainder(x, 2.0))))

extern "C" double fma(double, double, double) noexcept;
extern "C" float fmaf(float, float, float) noexcept;
extern "C" void sincos(double, double*, double*) noexcept;
extern "C" void sincosf(float, float*, float*) noexcept;
extern "C" double nan(const char*) noexcept;
extern "C" float nanf(const char*) noexcept;
inline float fma(float x, float y, float z) { return fmaf(x, y, z); }
inline void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
inline float pow(float x, int y) { return powf(x, static_cast<float>(y)); }
inline double pow(double x, int y) { return pow(x, static_cast<double>(y)); }
inline double copysign(float x, double y) { return copysign(static_cast<double>(x), y); }
inline double copysign(double x, float y) { return copysign(x, static_cast<double>(y)); }
inline float fdividef(float x, float y) { return x / y; }

inline bool isnan(tidemark_prelude::Arithmetic auto x) { return __builtin_isnan(x + 0.0F); }
inline bool isinf(tidemark_prelude::Arithmetic auto x) { return __builtin_isinf(x + 0.0F); }
inline bool isfinite(tidemark_prelude::Arithmetic auto x) { return __builtin_isfinite(x + 0.0F); }
inline bool signbit(tidemark_prelude::Arithmetic auto x) { return __builtin_signbit(x * 1.0F); }

namespace tidemark_prelude {

/// As on the GPU, NaN loses to any number, and -0 is less than 0.
template <class T>
T lesser(T x, T y) { return x < y || y != y || (x == y && signbit(x)) ? x : y; }
template <class T>
T greater(T x, T y) { return x > y || y != y || (x == y && signbit(y)) ? x : y; }

} // namespace tidemark_prelude

inline double fmin(double x, double y) { return tidemark_prelude::lesser(x, y); }
inline double fmax(double x, double y) { return tidemark_prelude::greater(x, y); }
inline float fminf(float x, float y) { return tidemark_prelude::lesser(x, y); }
inline float fmaxf(float x, float y) { return tidemark_prelude::greater(x, y); }
inline float fmin(float x, float y) { return fminf(x, y); }
inline float fmax(float x, float y) { return fmaxf(x, y); }

#define TIDEMARK_EXTREMES(Result, X, Y)                                                                                \
    inline Result min(X x, Y y) { return tidemark_prelude::lesser<Result>(x, y); }                                     \
    inline Result max(X x, Y y) { return tidemark_prelude::greater<Result>(x, y); }
/// A mixed pair has the type of the second.
#define TIDEMARK_EXTREMES_OF(A, B)                                                                                     \
    TIDEMARK_EXTREMES(A, A, A) TIDEMARK_EXTREMES(B, B, B) TIDEMARK_EXTREMES(B, A, B) TIDEMARK_EXTREMES(B, B, A)

TIDEMARK_EXTREMES_OF(int, unsigned) TIDEMARK_EXTREMES_OF(long, unsigned long)
TIDEMARK_EXTREMES_OF(long long, unsigned long long) TIDEMARK_EXTREMES_OF(float, double)

inline unsigned umin(unsigned x, unsigned y) { return min(x, y); }
inline unsigned umax(unsigned x, unsigned y) { return max(x, y); }
inline long long llmin(long long x, long long y) { return min(x, y); }
inline long long llmax(long long x, long long y) { return max(x, y); }
inline unsigned long long ullmin(unsigned long long x, unsigned long long y) { return min(x, y); }
inline unsigned long long ullmax(unsigned long long x, unsigned long long y) { return max(x, y); }

extern "C" int abs(int) noexcept;
extern "C" long labs(long) noexcept;
extern "C" long long llabs(long long) noexcept;
inline long abs(long x) { return labs(x); }
inline long long abs(long long x) { return llabs(x); }
inline float abs(float x) { return fabsf(x); }
inline double abs(double x) { return fabs(x); }
// clang-format on
