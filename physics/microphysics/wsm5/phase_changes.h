/* Processes that act on the state at once: melting, freezing and condensation. */
#ifndef WSM5_PHASE_CHANGES_H
#define WSM5_PHASE_CHANGES_H

#include "physics/microphysics/wsm5/cell.h"

/* (pi/2) K (T - T0) Cs h/(rho Lf0) melts. Above T0 the intercept factor G is 1. */
LANE_FN void melt_snow(const wsm5_coefficients *co, wsm5_cell *c) {
    const lane_mask melts = lane_gt(c->t, co->t_melt) & lane_gt(c->qs, 0.0f);
    const lane heating = co->melting * (c->t - co->t_melt) / (c->rho * c->inverse_mu);
    const lane amount = lane_min(heating * snow_surface(c->snow, c->ventilation), c->qs);
    change_phase(c, &c->qs, &c->qr, lane_keep(melts, amount), LANE(-co->l_fusion));
}

LANE_FN void melt_ice(const wsm5_coefficients *co, wsm5_cell *c) {
    const lane amount = lane_keep(lane_lt(c->supercooling, 0.0f), c->qi);
    change_phase(c, &c->qi, &c->qc, amount, LANE(-co->l_fusion));
}

LANE_FN void freeze_cloud_homogeneously(const wsm5_coefficients *co, wsm5_cell *c) {
    const lane amount = lane_keep(lane_gt(c->supercooling, 40.0f), c->qc);
    change_phase(c, &c->qc, &c->qi, amount, co->l_sublimation - c->lv);
}

/* Bigg's B = 100 (exp(0.66 min(u, 50)) - 1) nuclei per m3 of water and second; 0 above T0. */
LANE_FN lane freezing_nuclei(lane supercooling) {
    return 100.0f * (lane_exp2((0.66f * LOG2_E) * lane_clamp(supercooling, 0.0f, 50.0f)) - 1.0f);
}

/* B rho qc^2 h/(rho_w Nc) freezes. */
LANE_FN void freeze_cloud_on_nuclei(const wsm5_coefficients *co, wsm5_cell *c, lane nuclei) {
    const lane share = co->cloud_freezing * c->rho * c->qc * nuclei;
    change_phase(c, &c->qc, &c->qi, lane_min(share, 1.0f) * c->qc, co->l_sublimation - c->lv);
}

/* 20 pi^2 B N0r (rho_w/rho) Sr^7 h freezes. Sr^7 alone could underflow. */
LANE_FN void freeze_rain(const wsm5_coefficients *co, wsm5_cell *c, lane nuclei) {
    const lane fourth =
        rain_size_fourth(co, c->rho * c->qr_unmelted, lane_gt(c->qr_unmelted, Q_TRACE));
    const lane square = lane_sqrt(fourth);
    const lane scale = co->rain_freezing * fourth * c->inverse_rho;
    const lane amount = lane_min(scale * square * lane_sqrt(square) * nuclei, c->qr);
    change_phase(c, &c->qr, &c->qs, amount, co->l_sublimation - c->lv);
}

LANE_FN void freeze_liquid(const wsm5_coefficients *co, wsm5_cell *c) {
    const lane nuclei = freezing_nuclei(c->supercooling);
    freeze_cloud_homogeneously(co, c);
    freeze_cloud_on_nuclei(co, c, nuclei);
    freeze_rain(co, c, nuclei);
}

/* One Newton step toward saturation over water: (qv - sw)/(1 + Lv^2 sw/(Rv cp T^2)). */
LANE_FN void condense(const wsm5_coefficients *co, wsm5_cell *c, lane sw) {
    const lane rv_t2 = co->r_vapour * c->t * c->t;
    const lane wanted =
        vapour_excess(co, c, sw) * rv_t2 / lane_fma(c->lv * c->lv * c->inverse_cp, sw, rv_t2);
    change_phase(c, &c->qv, &c->qc, lane_clamp(wanted, -c->qc, lane_max(c->qv, 0.0f)), c->lv);
}

/* Cloud and ice at or below `tiny` vanish, or return to the vapour if water is conserved. */
LANE_FN void remove_specks(const wsm5_coefficients *co, wsm5_cell *c, bool conserve) {
    const lane qc = lane_keep(lane_gt(c->qc, co->tiny), c->qc);
    const lane qi = lane_keep(lane_gt(c->qi, co->tiny), c->qi);
    if (conserve)
        c->qv += (c->qc - qc) + (c->qi - qi);
    c->qc = qc;
    c->qi = qi;
}

#endif
