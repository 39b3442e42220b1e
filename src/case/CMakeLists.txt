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
#include "src/case/parts.h"
const char BUILT_IN_NAMELIST[] = "@namelist@";
const char BUILT_IN_SOUNDING[] = "@sounding@";
]])

target_sources(pileus_app PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/built_in.c)
