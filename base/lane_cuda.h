/* Four neighbouring floats in one thread of a GPU, for stencils. They share their addresses and
 * come in one load, and the compiler works out only once what lies between two of them. This has
 * only what the dynamics use. */
#ifndef BASE_LANE_CUDA_H
#define BASE_LANE_CUDA_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define LANE_WIDTH 4
#define LANE_FN static __device__ __forceinline__

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define EACH_LANE(i) _Pragma("unroll") for (int i = 0; i < LANE_WIDTH; i++)

template <typename T>
struct lanes_of {
    T at[LANE_WIDTH];
    lanes_of() = default;
    __device__ __forceinline__ lanes_of(T x) {
        EACH_LANE(i) at[i] = x;
    }
};

typedef lanes_of<float> lane;
typedef lanes_of<uint32_t> lane_bits;
typedef lanes_of<int> lane_mask; /* 0 or 1 */

#define LANE(x) lane(x)

/* Defines a function that gives `element` in each lane i. */
#define BY_LANES(type, signature, element)                                                         \
    LANE_FN type signature {                                                                       \
        type result;                                                                               \
        EACH_LANE(i) result.at[i] = (element);                                                     \
        return result;                                                                             \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define LANE_OPERATOR(type, op)                                                                    \
    BY_LANES(type, operator op(type a, type b), a.at[i] op b.at[i])                                \
    LANE_FN void operator op##=(type &a, type b) {                                                 \
        a = a op b;                                                                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

LANE_OPERATOR(lane, +)
LANE_OPERATOR(lane, -)
LANE_OPERATOR(lane, *)
LANE_OPERATOR(lane, /)
LANE_OPERATOR(lane_bits, +)
LANE_OPERATOR(lane_bits, -)
LANE_OPERATOR(lane_bits, &)
LANE_OPERATOR(lane_bits, |)
LANE_OPERATOR(lane_bits, <<)

template <typename To, typename From>
LANE_FN To same_bits(From x) {
    To bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

BY_LANES(lane, operator-(lane x), -x.at[i])
BY_LANES(lane, lane_fma_of(lane a, lane b, lane c), __fmaf_rn(a.at[i], b.at[i], c.at[i]))
BY_LANES(lane, lane_min_of(lane a, lane b), fminf(a.at[i], b.at[i]))
BY_LANES(lane, lane_max_of(lane a, lane b), fmaxf(a.at[i], b.at[i]))
BY_LANES(lane, lane_sqrt(lane x), sqrtf(x.at[i]))
BY_LANES(lane_mask, lane_lt_of(lane a, lane b), a.at[i] < b.at[i])
BY_LANES(lane_mask, lane_le_of(lane a, lane b), a.at[i] <= b.at[i])
BY_LANES(lane, lane_select_of(lane_mask where, lane a, lane b), where.at[i] ? a.at[i] : b.at[i])
BY_LANES(lane, lane_keep(lane_mask where, lane x), where.at[i] ? x.at[i] : 0.0f)
BY_LANES(lane_bits, lane_to_bits(lane x), same_bits<uint32_t>(x.at[i]))
BY_LANES(lane, lane_from_bits(lane_bits bits), same_bits<float>(bits.at[i]))
BY_LANES(lane_bits, lane_shift_signed(lane_bits bits, int right),
         (uint32_t)((int32_t)bits.at[i] >> right))
BY_LANES(lane, lane_from_int(lane_bits bits), (float)(int32_t)bits.at[i])
BY_LANES(lane_bits, lane_to_int(lane x), (uint32_t)(int32_t)x.at[i])
BY_LANES(lane, lane_preceding(lane previous, lane x),
         i > 0 ? x.at[i - 1] : previous.at[LANE_WIDTH - 1])

LANE_FN bool lane_any_bits(lane_bits bits) {
    uint32_t all = 0;
    EACH_LANE(i) all |= bits.at[i];
    return all != 0;
}

LANE_FN bool lane_any(lane_mask where) {
    int any = 0;
    EACH_LANE(i) any |= where.at[i];
    return any;
}

/* Loads and stores start at a multiple of the width. The compiler would split a plain load into
 * four. It takes this one to depend on its address alone, so never load what the thread has stored.
 */
LANE_FN float4 load_four(const float *from) {
#ifdef __CUDA_ARCH__
    float4 four;
    asm("ld.global.v4.f32 {%0, %1, %2, %3}, [%4];"
        : "=f"(four.x), "=f"(four.y), "=f"(four.z), "=f"(four.w)
        : "l"(from));
    return four;
#else
    return *(const float4 *)from;
#endif
}

LANE_FN float element_of(const float4 &four, int index) {
    const float first = four.x, second = four.y, third = four.z, fourth = four.w;
    const float low = index & 1 ? second : first, high = index & 1 ? fourth : third;
    return index & 2 ? high : low;
}

BY_LANES(lane, lane_between(const float4 &low, const float4 &high, int by),
         element_of((by & 3) + i < LANE_WIDTH ? low : high, by + i))

LANE_FN lane lane_load(const float *from) {
    const float4 four = load_four(from);
    return lane_between(four, four, 0);
}

LANE_FN lane lane_load_beside(const float *from, int by) {
    const float4 low = load_four(from + (by & -LANE_WIDTH));
    return lane_between(low, by & 3 ? load_four(from + (by & -LANE_WIDTH) + LANE_WIDTH) : low, by);
}

/* The two bounds become one mask, which saves registers in a loop. */
LANE_FN void lane_store_part(float *to, lane x, int first, int end) {
    const int all = (1 << LANE_WIDTH) - 1;
    const int stored = (end < LANE_WIDTH ? (1 << end) - 1 : all) & (first > 0 ? all << first : all);
    if (stored == all)

        *(float4 *)to = make_float4(x.at[0], x.at[1], x.at[2], x.at[3]);
    else
        EACH_LANE(i) if (stored >> i & 1) to[i] = x.at[i];
}

LANE_FN void lane_prefetch(const float *, ptrdiff_t) {}

#endif
