/* What the processes of one sub-step know about a lane of cells. */
#ifndef WSM5_CELL_H
#define WSM5_CELL_H

#include "physics/microphysics/wsm5/air.h"
#include "physics/microphysics/wsm5/particles.h"

/* Each process's rate times the sub-step, in kg/kg, under its usual name. An amount limited to all
 * of a species then takes exactly that, where a rate would leave a residue of rounding. */
typedef struct wsm5_amounts {
    lane aut;  /* cloud to rain, by autoconversion */
    lane racw; /* cloud collected by rain */
    lane sacw; /* cloud collected by snow */
    lane revp; /* vapour to rain; negative as rain evaporates */
    lane saci; /* ice collected by snow */
    lane idep; /* vapour to ice; negative as ice sublimates */
    lane sdep; /* vapour to snow, likewise */
    lane igen; /* vapour to new ice */
    lane saut; /* ice to snow, by aggregation */
} wsm5_amounts;

typedef struct wsm5_cell {
    lane t, qv, qc, qr, qi, qs;
    lane p, rho, inverse_rho;
    lane factor;         /* F */
    lane inverse_cp, lv; /* frozen for the whole step */
    lane sw, si;         /* saturation at the start of the sub-step */
    lane log_saturation; /* on its way to a mixing ratio */
    lane supercooling;   /* T0 - T once the snow has melted, which all freezing goes by */
    lane qr_unmelted;    /* rain before this sub-step's snow melted into it */

    /* Found for melting, and again after freezing, where some process will need them. */
    lane inverse_mu, inverse_psi, ventilation;
    lane water_drive, ice_drive; /* growth by diffusion per unit of surface */

    lane snow_log_size;
    spectrum rain, snow;
    lane snow_intercept; /* G */
    ice_crystals ice;

    wsm5_amounts amount;
    lane_mask spent; /* earlier processes have used up the excess of vapour over ice */
} wsm5_cell;

/* cp = cpd (1 - qv) + cpv qv, and Lv = Lv0 - (cl - cpv)(T - T0). */
LANE_FN void freeze_heat_constants(const wsm5_coefficients *co, wsm5_cell *c, lane t, lane qv) {
    c->inverse_cp = 1.0f / lane_fma(lane_max(qv, co->tiny), co->cp_per_vapour, co->cp_dry);
    c->lv = lane_fma(t - co->t_melt, co->lv_per_kelvin, co->l_vaporisation);
}

/* An unchanged cell keeps its bits, as if it had been skipped: theta Pi/Pi need not be theta... */
LANE_FN lane final_theta(const wsm5_cell *c, lane theta, lane exner) {
    return lane_select(lane_eq(c->t, theta * exner), theta, c->t / exner);
}

/* ...and adding zero can change the sign of a zero. */
LANE_FN lane final_vapour(const wsm5_cell *c, lane qv) {
    return lane_select(lane_eq(c->qv, qv), qv, c->qv);
}

LANE_FN lane_mask is_cold(const wsm5_coefficients *co, const wsm5_cell *c) {
    return lane_lt(c->t, co->t_melt);
}

LANE_FN lane vapour_excess(const wsm5_coefficients *co, const wsm5_cell *c, lane saturation) {
    return lane_max(c->qv, co->tiny) - saturation;
}

/* (qv/s - 1)/A, where A = rho L^2/(K Rv T^2) + 1/(s psi) resists growth by diffusion. */
LANE_FN lane diffusive_drive(const wsm5_coefficients *co, const wsm5_cell *c, lane latent_heat,
                             lane saturation) {
    const lane rv_t2 = co->conduction_factor * c->t * c->t;
    const lane thermal = (saturation * latent_heat * latent_heat) * (c->rho * c->inverse_mu);
    return vapour_excess(co, c, saturation) * rv_t2 / lane_fma(c->inverse_psi, rv_t2, thermal);
}

LANE_FN void release_heat(wsm5_cell *c, lane joules_per_kg) {
    c->t = lane_fma(joules_per_kg, c->inverse_cp, c->t);
}

/* Moves `amount` between two species, and releases its latent heat. */
LANE_FN void change_phase(wsm5_cell *c, lane *from, lane *to, lane amount, lane latent_heat) {
    *from -= amount;
    *to += amount;
    release_heat(c, amount * latent_heat);
}

#endif
