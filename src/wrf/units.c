/* Converts the units that a variable states to WRF's. */
#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/constants.h"
#include "src/io/spans.h"
#include "src/wrf/field.h"
#include "src/wrf/read.h"

typedef enum quantity {
    THETA,
    PRESSURE,
    GEOPOTENTIAL,
    DEPTH,
    MIXING_RATIO,
    NUMBER,
    SPEED,
    LENGTH,
    QUANTITIES
} quantity;

/* The schemes' own variables are not listed. */
static const struct {
    const char *usual, *variables;
} OF_QUANTITY[QUANTITIES] = {[THETA] = {"K", "@(T|T_2|THM|THM_2)"},
                             [PRESSURE] = {"Pa", "@(P|PB)"},
                             [GEOPOTENTIAL] = {"m2 s-2", "@(PH|PH_2|PHB)"},
                             [DEPTH] = {"mm", "@(RAINC|RAINSH)"},
                             [MIXING_RATIO] = {"kg kg-1", ""},
                             [NUMBER] = {"kg-1", ""},
                             [SPEED] = {"m s-1", ""},
                             [LENGTH] = {"m", ""}};

/* As WRF, the CF conventions and Pint spell them, after simplify(). Degrees Celsius are missing
 * on purpose: they suggest a temperature, which T is not. */
static const struct {
    quantity of;
    double factor;
    const char *spellings;
} UNITS[] = {
    {THETA, 1.0, "k kelvin kelvins degk degreek degreesk degreekelvin degreeskelvin"},
    {PRESSURE, 1.0, "pa pascal pascals nm-2 n/m2"},
    {PRESSURE, 1e2, "hpa hectopascal hectopascals mb mbar millibar millibars"},
    {PRESSURE, 1e3, "kpa kilopascal kilopascals"},
    {GEOPOTENTIAL, 1.0, "m2s-2 m2/s2 jkg-1 j/kg meter2/second2 joule/kilogram"},
    {GEOPOTENTIAL, (double)GRAVITY, "m gpm meter meters metre metres"},
    {GEOPOTENTIAL, 1e1 * (double)GRAVITY, "dam gpdam"},
    {GEOPOTENTIAL, 1e3 * (double)GRAVITY, "km kilometer kilometre"},
    {DEPTH, 1.0, "mm millimeter millimeters millimetre millimetres kgm-2 kg/m2 kilogram/meter2"},
    {DEPTH, 1e1, "cm centimeter centimetre"},
    {DEPTH, 25.4, "in inch inches"},
    {DEPTH, 1e3, "m meter meters metre metres"},
    {MIXING_RATIO, 1.0, "kgkg-1 kg/kg gg-1 g/g 1 dimensionless kilogram/kilogram"},
    {MIXING_RATIO, 1e-3, "gkg-1 g/kg gram/kilogram"},
    {NUMBER, 1.0,
     "kg-1 /kg 1kg-1 1/kg #kg-1 #/kg numberkg-1 number/kg countkg-1 count/kg 1/kilogram "
     "count/kilogram"},
    {NUMBER, 1e3, "g-1 /g 1g-1 1/g #g-1 #/g 1/gram count/gram"},
    {SPEED, 1.0,
     "ms-1 m/s m/sec meter/second meters/second metre/second meterspersecond metrespersecond"},
    {LENGTH, 1.0, "m meter meters metre metres"},
    {LENGTH, 1e3, "km kilometer kilometers kilometre kilometres"}};

/* Without the blanks and marks in which spellings differ, as in kg kg**(-1). */
static void simplify(const char *text, char *simple) {
    for (; *text; text++)
        if (!strchr(" \t^*(){}[]$_.", *text))
            *simple++ = *text;
    *simple = '\0';
}

static double factor_of(quantity of, const char *stated) {
    char simple[sizeof(wrf_units)];
    if (strlen(stated) >= sizeof simple)
        return NAN;
    simplify(stated, simple);
    if (!simple[0] || word_is_listed(span_of(simple), "- none unknown"))
        return 1.0;
    for (int u = 0; u < COUNT_OF(UNITS); u++)
        if (UNITS[u].of == of && word_is_listed(span_of(simple), UNITS[u].spellings))
            return UNITS[u].factor;
    return NAN;
}

double wrf_units_factor(const char *stated, const char *usual) {
    for (quantity of = THETA; of < QUANTITIES; of++)
        if (strcmp(OF_QUANTITY[of].usual, usual) == 0)
            return factor_of(of, stated);
    return !stated[0] || strcmp(stated, usual) == 0 ? 1.0 : (double)NAN;
}

static bool is_of_quantity(const char *name, quantity of) {
    for (int s = 0; scheme_at(s); s++) {
        const int array = wrf_array_named(scheme_at(s), name);
        if (array != NO_ARRAY &&
            strcmp(array_field(scheme_at(s), array)->units, OF_QUANTITY[of].usual) == 0)
            return true;
    }
    return of == MIXING_RATIO ? wrf_is_other_ice(name)
                              : fnmatch(OF_QUANTITY[of].variables, name, FNM_EXTMATCH) == 0;
}

wrf_units wrf_units_of(const wrf_file *file, const wrf_variable *variable) {
    wrf_units units = {.factor = 1.0};
    for (quantity of = THETA; of < QUANTITIES; of++)
        if (is_of_quantity(variable->name, of)) {
            wrf_text(file, variable->id, "units", units.stated, sizeof units.stated);
            units.usual = OF_QUANTITY[of].usual;
            units.factor = factor_of(of, units.stated);
        }
    return units;
}
