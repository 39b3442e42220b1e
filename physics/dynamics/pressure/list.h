/* The rows of DYNAMICS_KERNELS that find the pressure. */
#ifndef PRESSURE_LIST_H
#define PRESSURE_LIST_H

/* For the iteration's sums and maxima, a thread takes this many levels of a column. */
enum { PARTIAL_LEVELS = 12 };

/* clang-format off */
#define PRESSURE_KERNELS(KERNEL)                                                                            \
    KERNEL(FIND_DIVERGENCE, find_divergence(s),      .wind = OWN_FACES)                                     \
    KERNEL(TO_MODES,        transform(s, true),      .in = OWN_CELL)                                        \
    KERNEL(FROM_MODES,      transform(s, false),     .in = OWN_CELL)                                        \
    KERNEL(CORRECT,         correct(s),              .wind = OWN_CELL, .pressure = OWN_CELL,                \
                                                     .in = ONE_AWAY, .source = ONE_AWAY)                    \
    KERNEL(TALLY_CORRECTION, tally_correction(s),    .in = OWN_CELL)                                        \
    KERNEL(RELIEVE,         relieve(s),              .in = ONE_AWAY, .source = ONE_AWAY, .start = OWN_CELL) \
    KERNEL(ADD_GUESS,       add_guess(s),            .in = OWN_CELL, .start = OWN_CELL)                     \
    KERNEL(FIND_RESIDUAL,   find_residual(s),        .wind = OWN_FACES)                                     \
    KERNEL(SET_GROUND_RISE, set_ground_rise(s),      .in = OWN_CELL)                                        \
    KERNEL(FIND_IMAGE,      find_image(s),           .in = ONE_AWAY, .source = ONE_AWAY, .start = OWN_CELL) \
    KERNEL(ADD_RELIEF,      add_relief(s),           .in = OWN_CELL, .source = OWN_CELL)                    \
    KERNEL(REDUCE_RESIDUAL, reduce_residual(s),      .in = OWN_CELL, .start = OWN_CELL)                     \
    KERNEL(EXTEND_CHANGE,   extend_change(s),        .in = OWN_CELL, .start = OWN_CELL)
/* clang-format on */

#endif
