/* What the processes of one sub-step know about a lane of cells. */
#ifndef WSM_CELL_H
#define WSM_CELL_H

#include "physics/microphysics/common/air.h"
#include "physics/microphysics/common/rates.h"
#include "physics/microphysics/wsm/particles.h"

/* Each process's rate times the sub-step, in kg/kg, under its usual name. An amount limited to all
 * of a species then takes exactly that, where a rate would leave a residue of rounding. */
typedef struct wsm_amounts {
    lane aut;  /* cloud to rain, by autoconversion */
    lane racw; /* cloud collected by rain */
    lane sacw; /* cloud collected by snow; in WSM6, by snow and by graupel alike */
    lane revp; /* vapour to rain; negative as rain evaporates */
    lane saci; /* ice collected by snow */
    lane idep; /* vapour to ice; negative as ice sublimates */
    lane sdep; /* vapour to snow, likewise */
    lane igen; /* vapour to new ice */
    lane saut; /* ice to snow, by aggregation */
#if HAS_GRAUPEL
    lane gdep;       /* vapour to graupel */
    lane gaci, raci; /* ice collected by graupel, and by rain */
    lane iacr;       /* rain that freezes as ice hits it */
    lane sacr, gacr; /* rain collected by snow, and by graupel */
    lane racs;       /* snow collected by rain */
    lane gaut;       /* snow to graupel */
    lane seml, geml; /* snow and graupel that the collected water melts */
    lane sevp, gevp; /* melting snow and graupel to vapour */
#endif
} wsm_amounts;

typedef struct mp_cell {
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
#if HAS_GRAUPEL
    lane qg;
    spectrum graupel;
    lane frozen_speed;                                  /* Vm, which snow and graupel share */
    lane ice_number, ice_diameter, ice_speed, sticking; /* Ni, d, Vi and E */
#endif

    wsm_amounts amount;
    lane_mask spent; /* earlier processes have used up the excess of vapour over ice */
    rate_place place;
} mp_cell;

enum { BATCH_FLOATS = 128 };

/* cp = cpd (1 - qv) + cpv qv, and Lv = Lv0 - (cl - cpv)(T - T0). */
LANE_FN void freeze_heat_constants(const wsm_coefficients *co, mp_cell *c, lane t, lane qv) {
    c->inverse_cp = 1.0f / lane_fma(lane_max(qv, co->tiny), co->cp_per_vapour, co->cp_dry);
    c->lv = lane_fma(t - co->t_melt, co->lv_per_kelvin, co->l_vaporisation);
}

LANE_FN lane_mask is_cold(const wsm_coefficients *co, const mp_cell *c) {
    return lane_lt(c->t, co->t_melt);
}

LANE_FN lane_mask is_warm(const wsm_coefficients *co, const mp_cell *c) {
    return lane_gt(c->t, co->t_melt);
}

LANE_FN lane vapour_excess(const wsm_coefficients *co, const mp_cell *c, lane saturation) {
    return lane_max(c->qv, co->tiny) - saturation;
}

/* W = (nu/psi)^(1/3) (F/nu)^(1/2), in which rho F^3 is rho0 F. */
LANE_FN lane ventilation(const wsm_coefficients *co, const mp_cell *c) {
    return ventilation_factor(co->rho_reference * c->factor, c->inverse_mu, c->inverse_psi);
}

/* (qv/s - 1)/A, where A = rho L^2/(K Rv T^2) + 1/(s psi) resists growth by diffusion. */
LANE_FN lane diffusive_drive(const wsm_coefficients *co, const mp_cell *c, lane latent_heat,
                             lane saturation) {
    const lane rv_t2 = co->conduction_factor * c->t * c->t;
    const lane thermal = (saturation * latent_heat * latent_heat) * (c->rho * c->inverse_mu);
    return vapour_excess(co, c, saturation) * rv_t2 / lane_fma(c->inverse_psi, rv_t2, thermal);
}

LANE_FN void release_heat(mp_cell *c, lane joules_per_kg) {
    c->t = lane_fma(joules_per_kg, c->inverse_cp, c->t);
}

LANE_FN void note_with_heat(const mp_cell *c, int rate, lane amount, lane latent_heat) {
    note_phase_change(&c->place, rate, amount, amount * latent_heat * c->inverse_cp);
}

/* Moves `amount` between two species, and releases its latent heat. */
LANE_FN void change_phase(mp_cell *c, int rate, lane *from, lane *to, lane amount,
                          lane latent_heat) {
    *from -= amount;
    *to += amount;
    release_heat(c, amount * latent_heat);
    note_with_heat(c, rate, amount, latent_heat);
}

#endif
