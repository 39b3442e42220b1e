/* Small arithmetic that everything uses. The macros evaluate their arguments twice. */
#ifndef BASE_COMMON_H
#define BASE_COMMON_H

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define ROUND_UP(a, b) (CEIL_DIV(a, b) * (b))

/* Moves the code that the condition guards out of the usual path. */
#define RARELY(condition) __builtin_expect(!!(condition), 0)

#define SWAP(type, a, b)                                                                           \
    do {                                                                                           \
        const type swapped = (a);                                                                  \
        (a) = (b);                                                                                 \
        (b) = swapped;                                                                             \
    } while (0)

#endif
