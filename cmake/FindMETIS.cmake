# Defines METIS::METIS. From version 5.2, METIS may leave it to its users to link GKlib and libm.
find_path(METIS_INCLUDE_DIR metis.h)
find_library(METIS_LIBRARY metis)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(METIS REQUIRED_VARS METIS_LIBRARY METIS_INCLUDE_DIR)
if(METIS_FOUND AND NOT TARGET METIS::METIS)
  add_library(METIS::METIS UNKNOWN IMPORTED)
  set_target_properties(METIS::METIS PROPERTIES
    IMPORTED_LOCATION ${METIS_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${METIS_INCLUDE_DIR})
  get_filename_component(_metis_folder ${METIS_LIBRARY} DIRECTORY)
  find_library(METIS_GKLIB_LIBRARY GKlib HINTS ${_metis_folder})
  if(METIS_GKLIB_LIBRARY)
    target_link_libraries(METIS::METIS INTERFACE ${METIS_GKLIB_LIBRARY})
  endif()
  target_link_libraries(METIS::METIS INTERFACE m)
endif()
