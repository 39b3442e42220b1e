# The built-in case is input/supercell, so that it is written down once.
function(read_as_c_string file variable)
  set(path ${PROJECT_SOURCE_DIR}/input/supercell/${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped ${digits})
  set(${variable} ${escaped} PARENT_SCOPE)
endfunction()
read_as_c_string(namelist.input namelist)
read_as_c_string(input_sounding sounding)
file(CONFIGURE OUTPUT built_in.c CONTENT [[
#include "src/case/built_in.h"
const char BUILT_IN_NAMELIST[] = "@namelist@";
const char BUILT_IN_SOUNDING[] = "@sounding@";
]])

target_sources(pileus_app PRIVATE
  ascent.c ascent_places.c ascent_spikes.c ascent_tables.c axes.c base_state.c case.c choices.c
  clock.c commas.c effects.c foreign.c identity.c namelist.c parcel.c problems.c
  profile.c settings.c sounding.c start.c stray_keys.c text.c tile.c time_step.c values.c
  wrf_keys.c ${CMAKE_CURRENT_BINARY_DIR}/built_in.c
)
