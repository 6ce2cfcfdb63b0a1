#pragma once

// CUDA's qualifiers and types, and the few library names that NVRTC knows without an #include.

#define __device__
#define __host__
#define __global__
#define __constant__
#define __managed__
/// One block runs at a time.
#define __shared__ static
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...)
#define __builtin_assume(condition) static_cast<void>(0)
#define NULL __null

using size_t = decltype(sizeof 0);
using ptrdiff_t = __PTRDIFF_TYPE__;

extern "C" void* memcpy(void*, const void*, size_t) noexcept;
extern "C" void* memset(void*, int, size_t) noexcept;

inline void* operator new(size_t, void* place) noexcept
{
    return place;
}

namespace tidemark_prelude {

template <class T>
struct Plain {
    using Type = T;
};
template <class T>
struct Plain<T&> : Plain<T> {};
template <class T>
struct Plain<T&&> : Plain<T> {};

/// T without a reference. An argument of this type takes no part in deducing T.
template <class T>
using Just = typename Plain<T>::Type;

template <class T>
concept Arithmetic = !__is_class(T) && requires(T number) { number * 1.0; };

} // namespace tidemark_prelude

namespace std {

template <class T>
constexpr tidemark_prelude::Just<T>&& move(T&& object) noexcept
{
    return static_cast<tidemark_prelude::Just<T>&&>(object);
}

template <class T>
constexpr T&& forward(tidemark_prelude::Just<T>& object) noexcept
{
    return static_cast<T&&>(object);
}

/// The compiler fills in the members.
template <class T>
class initializer_list {
public:
    constexpr initializer_list() = default;

    constexpr size_t size() const { return m_size; }
    constexpr const T* begin() const { return m_first; }
    constexpr const T* end() const { return m_first + m_size; }

private:
    constexpr initializer_list(const T* first, size_t size) : m_first(first), m_size(size) {}

    const T* m_first = nullptr;
    size_t m_size = 0;
};

} // namespace std

// The alignments are CUDA's, so that a state has the same layout on both backends.
// clang-format off
#define TIDEMARK_VECTORS(name, T)                                                                                      \
    struct name##1 { T x; };                                                                                           \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                                                 \
    struct name##3 { T x, y, z; };                                                                                     \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };                                      \
    constexpr name##1 make_##name##1(T x) { return {x}; }                                                              \
    constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                                                      \
    constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                                              \
    constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

TIDEMARK_VECTORS(char, signed char) TIDEMARK_VECTORS(uchar, unsigned char)
TIDEMARK_VECTORS(short, short) TIDEMARK_VECTORS(ushort, unsigned short)
TIDEMARK_VECTORS(int, int) TIDEMARK_VECTORS(uint, unsigned)
TIDEMARK_VECTORS(long, long) TIDEMARK_VECTORS(ulong, unsigned long)
TIDEMARK_VECTORS(longlong, long long) TIDEMARK_VECTORS(ulonglong, unsigned long long)
TIDEMARK_VECTORS(float, float) TIDEMARK_VECTORS(double, double)

struct dim3 { unsigned x = 1, y = 1, z = 1; };
// clang-format on

inline uint3 threadIdx;
inline uint3 blockIdx;
inline dim3 blockDim;
inline dim3 gridDim;
inline constexpr int warpSize = 32;
