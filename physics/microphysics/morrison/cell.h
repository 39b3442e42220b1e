/* What the processes know about a lane of cells. */
#ifndef MORRISON_CELL_H
#define MORRISON_CELL_H

#include "physics/microphysics/common/rates.h"
#include "physics/microphysics/morrison/coefficients.h"

LANE_FN const morrison_coefficients *coefficients_of(const microphysics_call *call) {
    return (const morrison_coefficients *)call->coefficients;
}

#define AMOUNT_NAME(name, ...) name,
enum { LIMITED_PROCESSES(AMOUNT_NAME, AMOUNT_NAME) AMOUNTS };

enum { SPECIES = GRAUPEL + 1 };

/* Of a species after its fit. Where it is absent, `number` and the last two are 0. */
typedef struct spectrum {
    lane number, per_mass; /* n and n/q */
    lane size, speed;      /* S and a S^b */
    lane sweep, surface;   /* W dt and C */
} spectrum;

typedef struct fall_speeds {
    lane mass, number; /* V and U */
} fall_speeds;

/* Arrays go by species. */
typedef struct mp_cell {
    lane t, p, q[SPECIES], n[SPECIES];
    lane rho, lv, inverse_cp; /* from the incoming state */
    lane sw, si;              /* from before the tidying */
    lane incoming_qv;         /* which their ratios go by */
    lane_mask warm, busy;     /* a cell that is not busy is idle */
    lane_mask nucleates;

    lane inverse_mu, inverse_psi, ventilation;
    lane log_thinness, factor, ice_factor; /* log2(rho0/rho), F, and ice's own F */
    lane water_drive, ice_drive;           /* Gw (qv - sw) dt, and the same over ice */
    spectrum of[SPECIES];
    lane large_share; /* phi */

    /* Each rate times the step: the masses by process, and the numbers' sums by species. */
    lane amount[AMOUNTS], gained[SPECIES];

    /* For the fall-out and the finish. */
    fall_speeds falls[SPECIES];
    lane fitted_droplets, marked; /* nc2, and 1 where the ice will become snow */

    rate_place place;
} mp_cell;

enum { BATCH_FLOATS = 64 };

LANE_FN lane_mask is_cold(const mp_cell *c) {
    return lane_not(c->warm);
}

LANE_FN lane_mask has(const mp_cell *c, int species, float least) {
    return lane_ge(c->q[species], least);
}

LANE_FN lane air_density(lane t, lane p) {
    return p / (R_DRY * t);
}

LANE_FN void freeze_constants(mp_cell *c, lane t, lane qv) {
    c->rho = air_density(t, c->p);
    c->lv = lane_fma(t, -2370.0f, 3.1484e6f);
    c->inverse_cp = 1.0f / lane_fma(qv, 0.887f * CP_DRY, CP_DRY);
}

LANE_FN bool is_frozen(int species) {
    return species >= ICE;
}

/* What a kg sets free as it goes from one species to another. */
LANE_FN lane latent_heat(const mp_cell *c, int from, int to) {
    const float fusion = (float)(is_frozen(to) - is_frozen(from)) * LF;
    return from == VAPOUR ? c->lv + fusion : to == VAPOUR ? fusion - c->lv : LANE(fusion);
}

LANE_FN void note_with_heat(const mp_cell *c, int rate, int from, int to, lane amount) {
    note_phase_change(&c->place, rate, amount, amount * latent_heat(c, from, to) * c->inverse_cp);
}

/* Moves `amount` at once, with its heat. */
LANE_FN void change_phase(mp_cell *c, int rate, int from, int to, lane amount) {
    c->q[from] -= amount;
    c->q[to] += amount;
    c->t = lane_fma(amount * latent_heat(c, from, to), c->inverse_cp, c->t);
    note_with_heat(c, rate, from, to, amount);
}

/* All the particles of one species join another. */
LANE_FN void join_numbers(mp_cell *c, int rate, int from, int to, lane_mask where) {
    const lane number = lane_keep(where, c->n[from]);
    c->n[from] -= number;
    c->n[to] += number;
    note_amount(&c->place, rate, number);
}

/* A number rate, which takes effect in stage 6. Either species may be NOWHERE. */
LANE_FN void count_particles(mp_cell *c, int rate, int from, int to, lane number) {
    if (from != NOWHERE)
        c->gained[from] -= number;
    if (to != NOWHERE)
        c->gained[to] += number;
    note_amount(&c->place, rate, number);
}

/* Where a limit, and no process, changes a number. */
LANE_FN void replace_number(mp_cell *c, int species, lane number) {
    if (species != CLOUD)
        note_amount(&c->place, NRATE_FIX_NR + species - RAIN, number - c->n[species]);
    c->n[species] = number;
}

#endif
