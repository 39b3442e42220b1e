/* Processes that act on the state at once: melting, freezing and condensation. */
#ifndef WSM_PHASE_CHANGES_H
#define WSM_PHASE_CHANGES_H

#include "physics/microphysics/wsm/cell.h"

/* (pi/2) K (T - T0) Cs h/(rho Lf0) melts. Above T0 the intercept factor G is 1. */
LANE_FN void melt_snow(const wsm_coefficients *co, mp_cell *c) {
    const lane_mask melts = is_warm(co, c) & lane_gt(c->qs, 0.0f);
    const lane heating = co->snow_melting * (c->t - co->t_melt) / (c->rho * c->inverse_mu);
    const lane amount =
        lane_min(heating * ventilated_surface(&co->snow, c->snow, c->ventilation), c->qs);
    change_phase(c, RATE_SMLT, &c->qs, &c->qr, lane_keep(melts, amount), LANE(-co->l_fusion));
}

LANE_FN void melt_ice(const wsm_coefficients *co, mp_cell *c) {
    const lane amount = lane_keep(lane_lt(c->supercooling, 0.0f), c->qi);
    change_phase(c, RATE_IMLT, &c->qi, &c->qc, amount, LANE(-co->l_fusion));
}

LANE_FN void freeze_cloud_homogeneously(const wsm_coefficients *co, mp_cell *c) {
    const lane amount = lane_keep(lane_gt(c->supercooling, 40.0f), c->qc);
    change_phase(c, RATE_HFRZ, &c->qc, &c->qi, amount, co->l_sublimation - c->lv);
}

/* B rho qc^2 h/(rho_w Nc) freezes. */
LANE_FN void freeze_cloud_on_nuclei(const wsm_coefficients *co, mp_cell *c, lane nuclei) {
    const lane share = co->cloud_freezing * c->rho * c->qc * nuclei;
    change_phase(c, RATE_CFRZ, &c->qc, &c->qi, lane_min(share, 1.0f) * c->qc,
                 co->l_sublimation - c->lv);
}

/* 20 pi^2 B N0r (rho_w/rho) Sr^7 h freezes. Sr^7 alone could underflow. */
LANE_FN void freeze_rain(const wsm_coefficients *co, mp_cell *c, lane nuclei, lane *frozen) {
    const lane fourth =
        size_fourth(&co->rain, c->rho * c->qr_unmelted, lane_gt(c->qr_unmelted, Q_TRACE));
    const lane square = lane_sqrt(fourth);
    const lane scale = co->rain_freezing * fourth * c->inverse_rho;
    const lane amount = lane_min(scale * square * lane_sqrt(square) * nuclei, c->qr);
    change_phase(c, RATE_RFRZ, &c->qr, frozen, amount, co->l_sublimation - c->lv);
}

LANE_FN void freeze_liquid(const wsm_coefficients *co, mp_cell *c) {
    const lane nuclei = freezing_nuclei(lane_clamp(c->supercooling, 0.0f, 50.0f));
    freeze_cloud_homogeneously(co, c);
    freeze_cloud_on_nuclei(co, c, nuclei);
#if HAS_GRAUPEL
    freeze_rain(co, c, nuclei, &c->qg);
#else
    freeze_rain(co, c, nuclei, &c->qs);
#endif
}

/* One Newton step toward saturation over water: (qv - sw)/(1 + Lv^2 sw/(Rv cp T^2)). */
LANE_FN void condense(const wsm_coefficients *co, mp_cell *c, lane sw) {
    const lane rv_t2 = co->r_vapour * c->t * c->t;
    const lane wanted =
        vapour_excess(co, c, sw) * rv_t2 / lane_fma(c->lv * c->lv * c->inverse_cp, sw, rv_t2);
    change_phase(c, RATE_COND, &c->qv, &c->qc, lane_clamp(wanted, -c->qc, lane_max(c->qv, 0.0f)),
                 c->lv);
}

/* Cloud and ice at or below `tiny` vanish, or return to the vapour if water is conserved. */
LANE_FN void remove_specks(const wsm_coefficients *co, mp_cell *c, bool conserve) {
    const lane qc = lane_keep(lane_gt(c->qc, co->tiny), c->qc);
    const lane qi = lane_keep(lane_gt(c->qi, co->tiny), c->qi);
    const lane removed = (c->qc - qc) + (c->qi - qi);
    if (conserve)
        c->qv += removed;
    if (WANTS_RATES(c->place.is_wanted)) {
        note_amount(&c->place, RATE_FIX_QV, conserve ? removed : LANE(0.0f));
        note_amount(&c->place, RATE_FIX_QC, qc - c->qc);
        note_amount(&c->place, RATE_FIX_QI, qi - c->qi);
    }
    c->qc = qc;
    c->qi = qi;
}

#endif
