/* One made-up ascent in each format, with a row under the ground, and gaps. */
#ifndef TESTS_CASE_ASCENTS_H
#define TESTS_CASE_ASCENTS_H

#define WYOMING_HEADER                                                                             \
    "-----------------------------------------------------------------------------\n"              \
    "   PRES   HGHT   TEMP   DWPT   RELH   MIXR   DRCT   SKNT   THTA   THTE   THTV\n"              \
    "    hPa     m      C      C      %    g/kg    deg   knot     K      K      K \n"              \
    "-----------------------------------------------------------------------------\n"
#define WYOMING_ROWS                                                                               \
    " 1000.0    100\n"                                                                             \
    "  975.0    300   27.0   20.0     65  15.30    180     18  302.3  347.0  305.1\n"              \
    "  870.0   1300   18.0   14.0     77  11.65                303.0  337.0  305.1\n"              \
    "  773.0   2300   11.0                         270     36  305.8         305.8\n"              \
    "  467.5   6300  -14.0  -30.0     24   0.67    270     54  321.2  323.0  321.3\n"              \
    "  198.0  12300  -55.0  -70.0     14   0.01    315     72  345.5  345.6  345.5\n"

/* clang-format off */
#define CSV_HEADER(_) \
    "time" _ "pressure_hPa" _ "geopotential height_m" _ "temperature_C" _ \
    "dew point temperature_C" _ "wind direction_degree" _ "wind speed_m/s\n"
#define CSV_ROWS(_) \
    "2000-06-01 00:00:00" _ "1000.0" _ "  100" _ "     " _ "     " _ "   " _ "\n" \
    "2000-06-01 00:00:00" _ " 975.0" _ "  300" _ " 27.0" _ " 20.0" _ "180" _ " 9.26\n" \
    "2000-06-01 00:00:00" _ " 870.0" _ " 1300" _ " 18.0" _ " 14.0" _ "   " _ "\n" \
    "2000-06-01 00:00:00" _ " 870.0" _ " 1300" _ " 18.0" _ " 14.0" _ "   " _ "\n" \
    "2000-06-01 00:00:00" _ " 773.0" _ " 2300" _ " 11.0" _ "     " _ "270" _ "18.52\n" \
    "2000-06-01 00:00:00" _ " 467.5" _ " 6300" _ "-14.0" _ "-30.0" _ "270" _ "27.78\n" \
    "2000-06-01 00:00:00" _ " 198.0" _ "12300" _ "-55.0" _ "-70.0" _ "315" _ "37.04\n"
/* clang-format on */

static const char *const ASCENTS[] = {
    "00000 XYZ Observations at 00Z 01 Jun 2000\n\n" WYOMING_HEADER WYOMING_ROWS,

    "<HTML>\n<H2>XYZ</H2>\n<PRE>\n" WYOMING_HEADER WYOMING_ROWS
    "</PRE><H3>Station information</H3><PRE>\n Station elevation: 300.0\n</PRE></HTML>\n",

    "\033[1;32m00000 XYZ\033[0m\n\033[34m" WYOMING_HEADER "\033(B\033[m\033[K" WYOMING_ROWS
    "\033[0m",

    CSV_HEADER(",") CSV_ROWS(","),
    "```\n" CSV_HEADER(";") CSV_ROWS(";") "```\n",
    CSV_HEADER("\t") CSV_ROWS("\t"),

    "%TITLE%\n XYZ   000601/0000\n\n   LEVEL  HGHT  TEMP  DWPT  WDIR  WSPD\n-----\n%RAW%\n"
    " 1000.00,   100.00, -9999.00, -9999.00, -9999.00, -9999.00\n"
    "  975.00,   300.00,    27.00,    20.00,   180.00,    18.00\n"
    "  870.00,  1300.00,    18.00,    14.00, -9999.00, -9999.00\n"
    "  773.00,  2300.00,    11.00, -9999.00,   270.00,    36.00\n"
    "  467.50,  6300.00,   -14.00,   -30.00,   270.00,    54.00\n"
    "  198.00, 12300.00,   -55.00,   -70.00,   315.00,    72.00\n"
    "%END%\n\n----- Parcel Information-----\nCAPE: 1 J/kg\n"};

#endif
