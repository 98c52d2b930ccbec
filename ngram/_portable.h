// All that differs between compilers: GCC's and Clang's extensions, or else standard C++20.
// NGRAM_STANDARD_CPP asks for the second everywhere, so that it can be tested.
#ifndef NGRAM_PORTABLE_H
#define NGRAM_PORTABLE_H

#include <cstddef>
#include <cstdint>

#if defined(__GNUC__) && !defined(NGRAM_STANDARD_CPP)

#define NGRAM_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
#define NGRAM_ALWAYS_INLINE inline __attribute__((always_inline, unused))

// Zeros are counted only in a number that is not 0.
#define ngram_popcount __builtin_popcountll
#define ngram_leading_zeros __builtin_clzll
#define ngram_trailing_zeros __builtin_ctzll

// Without the empty statement, GCC drops every call of a function that only prefetches.
#define ngram_prefetch(at) do { __builtin_prefetch(at); __asm__ volatile(""); } while (0)

// Atomically, *place = max(*place, value).
static inline void ngram_raise_to(uint16_t *place, uint16_t value) {
    uint16_t old = __atomic_load_n(place, __ATOMIC_RELAXED);
    while (old < value && !__atomic_compare_exchange_n(
        place, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
}

// Eight numbers, with arithmetic lane by lane. A cast between the two keeps the bits.
typedef float Lanes __attribute__((vector_size(32), aligned(4), may_alias));
typedef int32_t Bits __attribute__((vector_size(32), aligned(4), may_alias));
#define ngram_truncated(lanes) __builtin_convertvector(lanes, Bits)
#define ngram_floats(bits) __builtin_convertvector(bits, Lanes)
#define ngram_larger(a, b) ((a) > (b) ? (a) : (b))

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define NGRAM_KERNEL __attribute__((target_clones("avx2", "default"), unused)) static
#endif

#else

#include <atomic>
#include <bit>

#define NGRAM_LITTLE_ENDIAN (std::endian::native == std::endian::little)
#define NGRAM_ALWAYS_INLINE inline

static inline int ngram_popcount(uint64_t bits) { return std::popcount(bits); }
static inline int ngram_leading_zeros(uint64_t bits) { return std::countl_zero(bits); }
static inline int ngram_trailing_zeros(uint64_t bits) { return std::countr_zero(bits); }

#if defined(_M_X64) && !defined(_M_ARM64EC)
#include <xmmintrin.h>
#define ngram_prefetch(at) _mm_prefetch((const char *)(at), _MM_HINT_T0)
#else
#define ngram_prefetch(at) ((void)(at))
#endif

static inline void ngram_raise_to(uint16_t *place, uint16_t value) {
    std::atomic_ref<uint16_t> shared(*place);
    uint16_t old = shared.load(std::memory_order_relaxed);
    while (old < value && !shared.compare_exchange_weak(old, value, std::memory_order_relaxed)) {}
}

#define NGRAM_BY_LANE(Type, value) \
    Type result; \
    for (int i = 0; i < 8; i++) result.lane[i] = (value); \
    return result;

#define NGRAM_OPERATOR(op) \
    friend Eight operator op(const Eight &a, const Eight &b) { \
        NGRAM_BY_LANE(Eight, a[i] op b[i]) \
    } \
    friend Eight operator op(const Eight &a, Number b) { NGRAM_BY_LANE(Eight, a[i] op b) } \
    friend Eight operator op(Number a, const Eight &b) { NGRAM_BY_LANE(Eight, a op b[i]) } \
    template <class Other> Eight &operator op##=(const Other &b) { return *this = *this op b; }

template <class Number> struct Eight {
    Number lane[8];
    Number operator[](int i) const { return lane[i]; }
    template <class Other> explicit operator Eight<Other>() const {
        return std::bit_cast<Eight<Other>>(*this);
    }
    NGRAM_OPERATOR(+) NGRAM_OPERATOR(-) NGRAM_OPERATOR(*)
};

typedef Eight<float> Lanes;
typedef Eight<int32_t> Bits;
static inline Bits operator&(const Bits &a, int32_t b) { NGRAM_BY_LANE(Bits, a[i] & b) }
static inline Bits operator|(const Bits &a, int32_t b) { NGRAM_BY_LANE(Bits, a[i] | b) }
static inline Bits operator>>(const Bits &a, int b) { NGRAM_BY_LANE(Bits, a[i] >> b) }
static inline Bits ngram_truncated(const Lanes &a) { NGRAM_BY_LANE(Bits, (int32_t)a[i]) }
static inline Lanes ngram_floats(const Bits &a) { NGRAM_BY_LANE(Lanes, (float)a[i]) }
static inline Lanes ngram_larger(const Lanes &a, const Lanes &b) {
    NGRAM_BY_LANE(Lanes, a[i] > b[i] ? a[i] : b[i])
}

#endif

#ifndef NGRAM_KERNEL
#define NGRAM_KERNEL static inline
#endif

static_assert(NGRAM_LITTLE_ENDIAN, "Models are read in place, which needs a little-endian machine.");

#endif
