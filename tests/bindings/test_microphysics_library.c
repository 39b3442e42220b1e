/* pileus/microphysics.h, against the calls that it stands for, on the host and a simulated GPU. */
#include <fenv.h>
#include <math.h>
#include <string.h>

#include "gpu/microphysics/pass.h"
#include "gpu/microphysics/run.h"
#include "tests/support/atmosphere.h"

/* All the arrays and rates of a scheme, by the names that it lists, last first. */
typedef struct named_air {
    atmosphere air;
    pileus_array arrays[MOST_MP_ARRAYS];
    pileus_microphysics_fields fields;
    pileus_microphysics_settings settings;
} named_air;

static const float DT = 30.0f;
static const pileus_parameter SLOWER_RAIN = {"rain_speed_a", 600.0f};
static pileus_context *host, *gpu;

static atmosphere fresh_air(const microphysics_scheme *scheme) {
    return atmosphere_of(scheme, true, layout_number(2, 19, 2, 11), 12000.0, 5);
}

static void name_arrays(named_air *named, float *const *array) {
    const int count = named->air.arrays;
    pileus_array_info info;
    for (int a = 0; a < count; a++) {
        REQUIRE(pileus_scheme_array(named->air.scheme->name, a, &info));
        named->arrays[count - 1 - a] = (pileus_array){info.name, array[a]};
    }
    named->fields = (pileus_microphysics_fields){named->arrays, count};
}

static void open_air(named_air *named, const char *scheme) {
    named->air = fresh_air(scheme_named(scheme));
    name_arrays(named, named->air.array);
    named->settings = (pileus_microphysics_settings){scheme, DT};
}

static pileus_array *entry(named_air *named, const char *name) {
    int i = 0;
    while (strcmp(named->arrays[i].name, name) != 0)
        REQUIRE(++i < named->fields.count);
    return &named->arrays[i];
}

static pileus_status step(pileus_context *context, const named_air *named) {
    return pileus_microphysics(context, &named->air.grid, &named->fields, &named->settings,
                               &test_error);
}

static void two_steps_on_the_host(named_air *named) {
    MUST(step(host, named) || step(host, named));
}

static void two_steps_through_the_gpu(named_air *named) {
    MUST(step(gpu, named) || step(gpu, named));
}

static void two_resident_steps(named_air *named) {
    pileus_microphysics_state *state = NULL;
    MUST(pileus_microphysics_state_create(gpu, &named->air.grid, &named->fields, &named->settings,
                                          &state, &test_error));
    memset(named->arrays, 0, sizeof named->arrays); /* the list is not kept */
    CHECK(microphysics_state_is_resident((const microphysics_state *)state), "it is on the host");
    MUST(pileus_microphysics_state_advance(state, 2, &test_error));
    MUST(pileus_microphysics_state_fetch(state, &test_error));
    pileus_microphysics_state_destroy(state);
}

static void transfer(gpu_pass pass) {
    REQUIRE(context_enter_gpu(gpu));
    MUST(pass_run(gpu, &pass, &test_error));
    context_leave_gpu(gpu);
}

static void two_steps_on_device_arrays(named_air *named) {
    gpu_buffer memory = {0};
    const microphysics_call here = atmosphere_call(&named->air, (microphysics_settings){DT});
    REQUIRE(context_reserve(gpu, &memory, microphysics_compact_floats(&here)));
    const microphysics_call there = microphysics_compact(&here, memory.memory);
    transfer((gpu_pass){.host = &here, .resident = &there, .upload = true});
    name_arrays(named, there.array);
    named->fields.memory = PILEUS_MEMORY_DEVICE;
    for (int s = 0; s < 2; s++)
        MUST(pileus_microphysics(gpu, &there.grid, &named->fields, &named->settings, &test_error));
    transfer((gpu_pass){.host = &here, .resident = &there, .download = true});
    context_release(gpu, &memory);
}

/* With the defaults, and then with each setting changed. */
static void check_every_way(const pileus_scheme_info *about, bool changed) {
    void (*const WAYS[])(named_air *) = {two_steps_on_the_host, two_steps_through_the_gpu,
                                         two_resident_steps, two_steps_on_device_arrays};
    atmosphere expected = fresh_air(scheme_named(about->name));
    microphysics_settings inner = {.dt = DT, .conserve = !changed};
    pileus_microphysics_settings settings = {about->name, DT, .no_conserve = changed};
    if (changed) {
        const bool hail = about->hail_key && !about->usually_hail;
        inner.hail = hail ? HAIL_ON : HAIL_OFF;
        settings.hail = hail ? PILEUS_HAIL_ON : PILEUS_HAIL_OFF;
        inner.parameter[parameter_named(expected.scheme, SLOWER_RAIN.name)] = SLOWER_RAIN.value;
        settings.parameters = &SLOWER_RAIN;
        settings.parameter_count = 1;
    }
    atmosphere_advance(&expected, inner, 2);
    for (int w = 0; w < COUNT_OF(WAYS); w++) {
        named_air named;
        open_air(&named, about->name);
        named.settings = settings;
        WAYS[w](&named);
        CHECK(check_same_bits(&named.air, &expected, about->name), "by way %d", w);
        atmosphere_free(&named.air);
    }
    atmosphere_free(&expected);
}

static void every_way_of_calling_has_the_same_bits(void) {
    pileus_scheme_info about;
    int s = 0;
    for (; pileus_scheme_at(s, &about); s++) {
        check_every_way(&about, false);
        check_every_way(&about, true);
    }
    CHECK(s == 3, "there are %d schemes", s);
}

static pileus_array_info listed(const char *scheme, const char *name) {
    pileus_array_info info;
    int a = 0;
    do
        REQUIRE(pileus_scheme_array(scheme, a++, &info));
    while (strcmp(info.name, name) != 0);
    return info;
}

static void the_lists_describe_each_entry(void) {
    CHECK(listed("wsm5", "exner").role == PILEUS_ARRAY_FIXED, "exner");
    CHECK(listed("wsm6", "qg").role == PILEUS_ARRAY_ADVANCED && !listed("wsm6", "qg").mass, "qg");
    CHECK(listed("wsm6", "reflectivity").role == PILEUS_ARRAY_OUTPUT, "reflectivity");
    const pileus_array_info total = listed("wsm6", "graupel"),
                            rate = listed("morrison", "RATE_GMLT");
    CHECK(total.role == PILEUS_ARRAY_TOTAL && total.by_column, "graupel");
    CHECK_HAS(total.wrf_name, "GRAUPELNC");
    CHECK(rate.role == PILEUS_ARRAY_RATE && !rate.by_column, "a rate");
    CHECK(!strcmp(rate.from, "qg") && !strcmp(rate.to, "qr") && !strcmp(rate.units, "kg kg-1"),
          "%s to %s in %s", rate.from, rate.to, rate.units);
    CHECK(!strcmp(listed("wsm5", "HEAT_COND").units, "K"), "heating is not an amount");
    CHECK(!strcmp(listed("morrison", "NRATE_REVP").units, "kg-1"), "a loss is not an amount");
    CHECK_HAS(listed("morrison", "ns").mass, "qs");

    pileus_parameter_info p;
    REQUIRE(
        pileus_scheme_parameter("wsm6", parameter_named(scheme_named("wsm6"), "rho_graupel"), &p));
    CHECK(p.usual == 500.0f && p.usual_with_hail == 700.0f && p.low < 500.0f && p.high > 700.0f,
          "%s", p.name);
    pileus_array_info array;
    pileus_scheme_info about;
    CHECK(!pileus_scheme_at(-1, &about) && !pileus_scheme_at(0, NULL) &&
              !pileus_scheme_array("wsm7", 0, &array) && !pileus_scheme_array(NULL, 0, &array) &&
              !pileus_scheme_array("wsm5", -1, &array) &&
              !pileus_scheme_array("wsm5", 999, &array) &&
              !pileus_scheme_parameter("wsm5", -1, &p) && !pileus_scheme_parameter("wsm5", 99, &p),
          "something that does not exist is listed");
}

static pileus_status supply_numbers(const named_air *named) {
    return pileus_microphysics_numbers(&named->air.grid, &named->fields, &named->settings,
                                       &test_error);
}

static void only_the_numbers_that_are_given_are_made(void) {
    named_air named;
    open_air(&named, "morrison");
    atmosphere expected = fresh_air(named.air.scheme);
    const microphysics_call call = atmosphere_call(&expected, (microphysics_settings){DT});
    microphysics_supply_number(&call, call.scheme->numbers[0]);
    const pileus_array rain[] = {*entry(&named, "nr"), *entry(&named, "qr"),
                                 *entry(&named, "density")};
    named.fields = (pileus_microphysics_fields){rain, 1};
    CHECK(supply_numbers(&named) == PILEUS_ERROR_INPUT, "it had no mass");
    CHECK_HAS(test_error.message, "qr is required");
    named.fields.count = 2;
    CHECK(supply_numbers(&named) == PILEUS_ERROR_INPUT, "it had no density");
    named.fields = (pileus_microphysics_fields){rain, 3, PILEUS_MEMORY_DEVICE};
    CHECK(supply_numbers(&named) == PILEUS_ERROR_INPUT, "they were on a device");
    named.fields.memory = PILEUS_MEMORY_HOST;
    fesetround(FE_UPWARD);
    MUST(supply_numbers(&named));
    CHECK(fegetround() == FE_UPWARD, "the rounding mode was changed");
    fesetround(FE_TONEAREST);
    check_same_bits(&named.air, &expected, "numbers");
    atmosphere_free(&named.air);
    atmosphere_free(&expected);
}

/* Then puts the arguments right again. */
static void check_refused(named_air *named, const char *cause) {
    atmosphere before = fresh_air(named->air.scheme);
    CHECK(step(gpu, named) == PILEUS_ERROR_INPUT, "%s", cause);
    CHECK_HAS(test_error.message, cause);
    check_same_bits(&named->air, &before, cause);
    atmosphere_free(&before);
    name_arrays(named, named->air.array);
    named->settings = (pileus_microphysics_settings){named->air.scheme->name, DT};
}

static void bad_arrays_are_named(void) {
    static const char *const NAMES[][2] = {{"qh", "Morrison has no field 'qh'"},
                                           {"QGRAUP", "but it has qg"},
                                           {"", "no field ''"},
                                           {"qr", "qr is given twice"},
                                           {NULL, "name of fields.arrays["}};
    named_air named;
    open_air(&named, "morrison");
    for (int n = 0; n < COUNT_OF(NAMES); n++) {
        entry(&named, "qg")->name = NAMES[n][0];
        check_refused(&named, NAMES[n][1]);
    }
    entry(&named, "ng")->values = NULL;
    check_refused(&named, "ng is required");
    entry(&named, "RATE_AUT")->values = entry(&named, "exner")->values;
    check_refused(&named, "exner and RATE_AUT are the same array");
    named.fields.count = -1;
    check_refused(&named, "fields.count is -1");
    named.fields.arrays = NULL;
    check_refused(&named, "fields.arrays is NULL");
    named.fields.memory = PILEUS_MEMORY_DEVICE;
    check_refused(&named, "is in host memory");
    atmosphere_free(&named.air);
}

static void bad_settings_are_named(void) {
    const struct {
        pileus_parameter given[2];
        const char *cause;
    } PARAMETERS[] = {
        {{SLOWER_RAIN, {"rho_graupel", 500.0f}}, "WSM5 has no parameter 'rho_graupel'"},
        {{SLOWER_RAIN, {"rho_snow", 0.0f}}, "rho_snow is 0; it must be"},
        {{SLOWER_RAIN, {"rho_snow", 5e3f}}, "rho_snow is 5000; it must be"},
        {{SLOWER_RAIN, {"rho_snow", NAN}}, "rho_snow is nan"},
        {{SLOWER_RAIN, {NULL, 1.0f}}, "settings.parameters[1] is NULL"},
        {{SLOWER_RAIN, SLOWER_RAIN}, "rain_speed_a is given twice"}};
    const struct {
        pileus_microphysics_settings given;
        const char *cause;
    } SETTINGS[] = {
        {{"thompson", DT}, "no scheme 'thompson'; the schemes are wsm5, wsm6, morrison"},
        {{NULL, DT}, "settings.scheme is NULL"},
        {{"wsm5", 0.0f}, "dt is 0"},
        {{"wsm5", DT, .hail = PILEUS_HAIL_ON}, "cannot have hail"},
        {{"wsm5", DT, .hail = (pileus_hail)3}, "settings.hail is 3"},
        {{"wsm5", DT, .parameter_count = 1}, "settings.parameters is NULL"}};
    named_air named;
    open_air(&named, "wsm5");
    for (int p = 0; p < COUNT_OF(PARAMETERS); p++) {
        named.settings.parameters = PARAMETERS[p].given;
        named.settings.parameter_count = 2;
        check_refused(&named, PARAMETERS[p].cause);
    }
    for (int s = 0; s < COUNT_OF(SETTINGS); s++) {
        named.settings = SETTINGS[s].given;
        check_refused(&named, SETTINGS[s].cause);
    }
    atmosphere_free(&named.air);
}

int main(int argc, char **argv) {
    host = context_for((pileus_options){.device = PILEUS_DEVICE_CPU, .threads = 1});
    gpu = context_for((pileus_options){.device = PILEUS_DEVICE_GPU, .threads = 1});
    const test_case tests[] = {TEST(every_way_of_calling_has_the_same_bits),
                               TEST(the_lists_describe_each_entry),
                               TEST(only_the_numbers_that_are_given_are_made),
                               TEST(bad_arrays_are_named), TEST(bad_settings_are_named)};
    const int status = suite_run(tests, COUNT_OF(tests), argc, argv);
    pileus_context_destroy(host);
    pileus_context_destroy(gpu);
    return status;
}
