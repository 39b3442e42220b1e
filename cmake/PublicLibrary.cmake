# Makes a shared library known to users as Pileus::<name>, through FetchContent and find_package alike.
function(pileus_public_library target name)
  string(REGEX REPLACE "_shared$" "" file ${target})
  set(symbols ${PROJECT_SOURCE_DIR}/cmake/public.map)
  # Until 1.0, each minor release may change the binary interface.
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file} EXPORT_NAME ${name}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LINK_DEPENDS ${symbols})
  target_link_options(${target} PRIVATE LINKER:--version-script=${symbols})
  add_library(Pileus::${name} ALIAS ${target})
endfunction()

# Libraries from a site's modules are then found with no module loaded.
function(pileus_set_run_path target own)
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH ${own} ${CMAKE_INSTALL_RPATH} ${ARGN})
  if(NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
    set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endfunction()
