#include "src/case/wrf_keys.h"

#include "base/common.h"
#include "base/status.h"
#include "base/text.h"
#include "physics/microphysics/scheme.h"

#define NO "Pileus has no "
#define ORDERS "advection is of order 3 or 5"
#define NO_WENO NO "WENO advection"

const limited_key LIMITED_KEYS[] = {
    {"max_dom", "1", NO "nests"},
    {"s_we", "1", "the grid starts at 1"},
    {"s_sn", "1", "the grid starts at 1"},
    {"s_vert", "1", "the grid starts at 1"},
    {"ideal_case", "0 1 2 4 5 6 9",
     "the starts are 1, 2, 4, 5, 6, 9 and those of &pileus, such as noise"},
    {"mp_physics", NULL, NULL}, /* see limited_key_at() */
    {"physics_suite", "none", NO "suites"},
    {"no_mp_heating", "0", "microphysics always heats"},
    {"mp_zero_out", "0", "small amounts of water are kept"},
    {"ra_lw_physics", "0", NO "radiation"},
    {"ra_sw_physics", "0", NO "radiation"},
    {"sf_sfclay_physics", "0 1 91", "the only surface layer is Monin and Obukhov's, for 1 or 91"},
    {"sf_surface_physics", "0", NO "land surface"},
    {"sf_urban_physics", "0", NO "urban canopy"},
    {"sf_ocean_physics", "0", NO "ocean"},
    {"sf_lake_physics", "0", NO "lakes"},
    {"bl_pbl_physics", "0", NO "boundary-layer scheme"},
    {"cu_physics", "0", NO "cumulus scheme"},
    {"shcu_physics", "0", NO "cumulus scheme"},
    {"grav_settling", "0", "cloud droplets do not fall"},
    {"windfarm_opt", "0", NO "wind farms"},
    {"grid_fdda", "0", NO "nudging"},
    {"grid_sfdda", "0", NO "nudging"},
    {"obs_nudge_opt", "0", NO "nudging"},
    {"rad_nudge", "0", NO "nudging"},
    {"dfi_opt", "0", NO "digital filter"},
    {"chem_opt", "0", NO "chemistry"},
    {"ifire", "0", NO "fire"},
    {"scm_force", "0", NO "large-scale forcing"},
    {"skebs", "0", NO "stochastic forcing"},
    {"sppt", "0", NO "stochastic forcing"},
    {"spp", "0", NO "stochastic forcing"},
    {"rand_perturb", "0", NO "stochastic forcing"},
    {"tracer_opt", "0", "tracers are set in &pileus"},
    {"rk_ord", "3", "steps are of third order"},
    {"non_hydrostatic", ".true.", "the model is not hydrostatic"},
    {"km_opt", "2 1 3", "mixing is by scheme 1, 2 or 3"},
    {"sfs_opt", "0", NO "nonlinear backscatter"},
    {"moist_mix2_off", ".false.", "all fields are mixed"},
    {"tracer_mix2_off", ".false.", "all fields are mixed"},
    {"tke_mix2_off", ".false.", "all fields are mixed"},
    {"tke_upper_bound", "1000", "turbulent energy has no such limit"},
    {"damp_opt", "3 2 0", "the layer under the lid damps w alone (3), or all the flow (2)"},
    {"zadvect_implicit", "0", "advection is explicit"},
    {"h_mom_adv_order", "5 3", ORDERS},
    {"h_sca_adv_order", "5 3", ORDERS},
    {"v_mom_adv_order", "3 5", ORDERS},
    {"v_sca_adv_order", "3 5", ORDERS},
    {"momentum_adv_opt", "1", NO_WENO},
    {"moist_adv_opt", "2 1 0", NO_WENO},
    {"tracer_adv_opt", "2 1 0", NO_WENO},
    {"tke_adv_opt", "2 1 0", NO_WENO},
    {"top_radiation", ".false.", "the lid is rigid"},
    {"specified", ".false.",
     "Pileus runs idealised cases, and reads no wrfinput or boundary files"},
    {"nested", ".false.", NO "nests"},
    {"polar", ".false.", NO "globe"},
};
const int LIMITED_KEY_COUNT = COUNT_OF(LIMITED_KEYS);

int limited_key_number(text_span name) {
    int k = LIMITED_KEY_COUNT - 1;
    while (k >= 0 && !span_is(name, LIMITED_KEYS[k].name))
        k--;
    return k;
}

/* With the groups below, these cover every key of WRF 3.6 to 4.7 that is one typing error
 * from a key of ours, and so would be refused as misspelt. */
static const char *const IDLE_KEYS[] = {
    /* Files, ranks and diagnostics */
    "io_form_* aux* frames_per_aux* input_* history_outname rst_* bdy_* iofields_filename",
    "ignore_iofields_warning interval_seconds fine_input_stream debug_level diag_print nocolons",
    "write_* use_netcdf_classic force_use_old_data output_* adjust_output_times nwp_diagnostics",
    "override_restart_timers all_ic_times cycling nio_* poll_servers numtiles* nproc_x nproc_y",
    "tile_* do_radar_ref prec_acc_dt bucket_mm bucket_j max_ts_* ts_buf_size do_avgflx_*",
    /* Nests, real data and the adaptive step */
    "grid_id parent_* i_parent_start j_parent_start feedback smooth_option num_metgrid_* spec_*",
    "relax_zone p_top_requested sfcp_to_sfcp dzstretch_* dzbot max_dz auto_levels_opt base_*",
    "iso_temp step_to_output_time adaptation_domain time_step_dfi cycle_x cycle_y",
    /* Sound waves, the mass coordinate and the globe */
    "time_step_sound smdiv emdiv epssm hybrid_opt etac use_theta_m top_lid hypsometric_opt",
    "phi_adv_z use_q_diabatic fft_filter_lat do_curvature",
    /* The slopes' effects on radiation, drag and the filter */
    "gwd_opt diff_6th_slopeopt diff_6th_thresh slope_rad topo_shading topo_wind",
    /* The settings of schemes that must be off */
    "radt bldt cudt icloud* ifsnow cu_* cugd_avedx maxens* maxiens ensdim num_soil_* ideal_xland",
    "num_land_cat surface_input_source sst_* fractional_seaice isftcflx iz0tlnd o3input ghg_input",
    "swint_opt bl_mynn_* mp_zero_out_* m_opt aer_* nssl_* oml*",
    "seaice_* ocean_* windfarm_* ishallow chem_adv_opt chem_mix* scalar_mix2_off",
    "moist_adv_dfi_opt kfire spdt", "cam_abs_* levsiz paerlev progn ysu_* tracer_pblmix sr_x sr_y",
    "gfdda_* sgfdda_* obs_* dfi_* fire_* scm_*"};

bool wrf_key_is_idle(text_span key) {
    for (int i = 0; i < COUNT_OF(IDLE_KEYS); i++)
        if (word_is_listed(key, IDLE_KEYS[i]))
            return true;
    return false;
}

bool is_group(text_span group) {
    return word_is_listed(group,
                          "time_control domains physics dynamics bdy_control ideal pileus") ||
           wrf_group_is_idle(group);
}

bool wrf_group_is_idle(text_span group) {
    return word_is_listed(group,
                          "fdda grib2 namelist_quilt dfi_control scm tc fire chem stoch noah_mp "
                          "diags afwa logging pio_control namelist_adios2 wrf_cmaq wrfvar* obs_opt "
                          "perturbation radar_da namelist_0*");
}

/* WRF's schemes by what they have: two moments of ice, or one moment with graupel or hail. */
static const microphysics_scheme *nearest_scheme(double mp_physics) {
    const text_value number = formatted("%g", mp_physics);
    const bool has_numbers =
        word_is_listed(span_of(number.text), "8 9 11 17 18 22 28 29 30 32 38 40 50 51 52 53 55 56");
    const bool has_graupel =
        has_numbers || word_is_listed(span_of(number.text), "2 7 13 16 19 21 24 26 27 97");
    for (int s = 0; scheme_at(s); s++)
        if ((scheme_at(s)->number_count > 0) == has_numbers &&
            (scheme_at(s)->hail_key != NULL) == has_graupel)
            return scheme_at(s);
    return scheme_at(0);
}

limited_key limited_key_at(int index, double asked, limit_words *words) {
    if (LIMITED_KEYS[index].allowed)
        return LIMITED_KEYS[index];
    const microphysics_scheme *nearest = nearest_scheme(asked);
    error_set(&words->allowed, "%d 0", nearest->mp_physics);
    error_set(&words->reason, "the microphysics is one of");
    for (int s = 0; scheme_at(s); s++) {
        error_append(&words->allowed, " %d", scheme_at(s)->mp_physics);
        error_append(&words->reason, " %s (%d),", scheme_at(s)->title, scheme_at(s)->mp_physics);
    }
    error_append(&words->reason, " of which %s is the nearest", nearest->title);
    return (limited_key){LIMITED_KEYS[index].name, words->allowed.message, words->reason.message};
}
