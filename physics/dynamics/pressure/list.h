/* The rows of DYNAMICS_KERNELS that find the pressure. */
#ifndef PRESSURE_LIST_H
#define PRESSURE_LIST_H

/* clang-format off */
#define PRESSURE_KERNELS(KERNEL)                                                                            \
    KERNEL(FIND_DIVERGENCE, find_divergence(s),      .wind = OWN_FACES)                                     \
    KERNEL(TO_MODES,        transform(s, true),      .in = OWN_CELL)                                        \
    KERNEL(FROM_MODES,      transform(s, false),     .in = OWN_CELL)                                        \
    KERNEL(CORRECT,         correct(s),              .wind = OWN_CELL, .pressure = OWN_CELL,                \
                                                     .in = ONE_AWAY, .source = ONE_AWAY)                    \
    KERNEL(TALLY_CORRECTION, tally_correction(s),    .in = OWN_CELL)                                        \
    KERNEL(RELIEVE,         relieve(s),              .in = ONE_AWAY, .start = OWN_CELL)
/* clang-format on */

#endif
