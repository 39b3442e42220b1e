/* Processes that act on the state at once: melting, freezing and condensation. `h` is the
 * sub-step in seconds. */
#ifndef WSM5_PHASE_CHANGES_H
#define WSM5_PHASE_CHANGES_H

#include "physics/wsm5/cell.h"

LANE_FN lane_mask snow_melts(const wsm5_cell *c) {
    return lane_gt(c->t, T_MELT) & lane_gt(c->qs, 0.0f);
}

/* (pi/2) K (T - T0) Cs h/(rho Lf0) melts. Above T0 the intercept factor G is 1. */
LANE_FN void melt_snow(wsm5_cell *c, float h) {
    const lane inverse_mu = inverse_viscosity(c->t);
    const lane wind = ventilation(inverse_mu, inverse_diffusivity(c->t, c->p), c->factor);
    const lane size = snow_log_size(c->rho * c->qs, lane_gt(c->qs, Q_TRACE), LANE(0.0f));
    const float scale = h * (PI_F * CONDUCTIVITY_PER_VISCOSITY / (2.0f * L_FUSION));
    const lane heating = scale * (c->t - T_MELT) / (c->rho * inverse_mu);
    const lane amount = lane_min(heating * snow_surface(spectrum_of(size, SNOW_B), wind), c->qs);
    change_phase(c, &c->qs, &c->qr, lane_keep(snow_melts(c), amount), LANE(-L_FUSION));
}

LANE_FN void melt_ice(wsm5_cell *c) {
    const lane amount = lane_keep(lane_lt(c->supercooling, 0.0f), c->qi);
    change_phase(c, &c->qi, &c->qc, amount, LANE(-L_FUSION));
}

LANE_FN void freeze_cloud_homogeneously(wsm5_cell *c) {
    const lane amount = lane_keep(lane_gt(c->supercooling, 40.0f), c->qc);
    change_phase(c, &c->qc, &c->qi, amount, L_SUBLIMATION - c->lv);
}

/* Bigg's B = 100 (exp(0.66 min(u, 50)) - 1) nuclei per m3 of water and second; 0 above T0. */
LANE_FN lane freezing_nuclei(lane supercooling) {
    return 100.0f * (lane_exp2((0.66f * LOG2_E) * lane_clamp(supercooling, 0.0f, 50.0f)) - 1.0f);
}

/* B rho qc^2 h/(rho_w Nc) freezes. */
LANE_FN void freeze_cloud_on_nuclei(wsm5_cell *c, lane nuclei, float h) {
    const lane share = (h / (RHO_WATER * CLOUD_DROPLETS)) * c->rho * c->qc * nuclei;
    change_phase(c, &c->qc, &c->qi, lane_min(share, 1.0f) * c->qc, L_SUBLIMATION - c->lv);
}

/* 20 pi^2 B N0r (rho_w/rho) Sr^7 h freezes. Sr^7 alone could underflow. */
LANE_FN void freeze_rain(wsm5_cell *c, lane nuclei, float h) {
    const lane fourth = rain_size_fourth(c->rho * c->qr_unmelted, lane_gt(c->qr_unmelted, Q_TRACE));
    const lane square = lane_sqrt(fourth);
    const lane scale = (h * 20.0f * PI_F * PI_F * RAIN_N0 * RHO_WATER) * fourth * c->inverse_rho;
    const lane amount = lane_min(scale * square * lane_sqrt(square) * nuclei, c->qr);
    change_phase(c, &c->qr, &c->qs, amount, L_SUBLIMATION - c->lv);
}

LANE_FN void freeze_liquid(wsm5_cell *c, float h) {
    const lane nuclei = freezing_nuclei(c->supercooling);
    freeze_cloud_homogeneously(c);
    freeze_cloud_on_nuclei(c, nuclei, h);
    freeze_rain(c, nuclei, h);
}

/* One Newton step toward saturation over water: (qv - sw)/(1 + Lv^2 sw/(Rv cp T^2)). */
LANE_FN void condense(wsm5_cell *c, lane sw) {
    const lane rv_t2 = R_VAPOUR * c->t * c->t;
    const lane wanted =
        vapour_excess(c, sw) * rv_t2 / lane_fma(c->lv * c->lv * c->inverse_cp, sw, rv_t2);
    change_phase(c, &c->qv, &c->qc, lane_clamp(wanted, -c->qc, lane_max(c->qv, 0.0f)), c->lv);
}

/* Cloud and ice at or below Q_TINY vanish, or return to the vapour if water is conserved. */
LANE_FN void remove_specks(wsm5_cell *c, bool conserve) {
    const lane qc = lane_keep(lane_gt(c->qc, Q_TINY), c->qc);
    const lane qi = lane_keep(lane_gt(c->qi, Q_TINY), c->qi);
    if (conserve)
        c->qv += (c->qc - qc) + (c->qi - qi);
    c->qc = qc;
    c->qi = qi;
}

#endif
