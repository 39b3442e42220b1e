# cmake --install. Every path in the installed tree is relative, so that it can be moved. The target
# pileus_product builds all that is installed, and none of the tests.
include(CMakePackageConfigHelpers)
set(data ${CMAKE_INSTALL_DATADIR}/pileus)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Pileus)
set(staged ${PROJECT_BINARY_DIR}/staged)

function(pileus_install_library target name description requires)
  pileus_set_run_path(${target} $ORIGIN)
  install(TARGETS ${target} EXPORT PileusTargets)
  get_target_property(library ${target} OUTPUT_NAME)
  file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/pileus.pc.in ${staged}/${name}.pc @ONLY)
  install(FILES ${staged}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  add_dependencies(pileus_product ${target})
endfunction()

# A module for WRF is installed with the text of the files that it includes, so that it stands alone.
function(pileus_install_wrf_module module)
  file(GLOB parts ${PROJECT_SOURCE_DIR}/bindings/*.inc)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${module} ${parts})
  file(READ ${module} text)
  foreach(part IN LISTS parts)
    cmake_path(GET part FILENAME name)
    file(READ ${part} included)
    string(REPLACE "#include \"${name}\"\n" "${included}" text "${text}")
  endforeach()
  cmake_path(GET module FILENAME name)
  file(WRITE ${staged}/${name} "${text}")
  install(FILES ${staged}/${name} DESTINATION ${data}/bindings)
endfunction()

# The package's folder _native is made of links to the rest of the tree.
function(pileus_install_python_package)
  set(place ${PILEUS_INSTALL_PYTHONDIR}/pileus)
  install(DIRECTORY python/pileus/ DESTINATION ${place} PATTERN __pycache__ EXCLUDE)

  cmake_path(ABSOLUTE_PATH place BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE full_place)
  set(names pileus include input)
  set(targets ${CMAKE_INSTALL_FULL_BINDIR}/pileus ${CMAKE_INSTALL_FULL_INCLUDEDIR}/pileus
    ${CMAKE_INSTALL_FULL_DATADIR}/pileus/input)
  foreach(library libpileus.so libpileus_lu.so libpileus_storm.so)
    list(APPEND names ${library})
    list(APPEND targets ${CMAKE_INSTALL_FULL_LIBDIR}/${library})
  endforeach()
  file(MAKE_DIRECTORY ${staged}/_native)
  foreach(name target IN ZIP_LISTS names targets)
    file(RELATIVE_PATH way ${full_place}/_native ${target})
    file(CREATE_LINK ${way} ${staged}/_native/${name} SYMBOLIC)
  endforeach()
  install(DIRECTORY ${staged}/_native DESTINATION ${place})
endfunction()

foreach(scheme wsm5 wsm6 morr_two_moment)
  pileus_install_wrf_module(${PROJECT_SOURCE_DIR}/bindings/module_mp_${scheme}.F)
endforeach()

add_custom_target(pileus_product ALL)
pileus_install_library(pileus_shared pileus "WRF's WSM5, WSM6 and Morrison microphysics on CPUs and GPUs" "")
if(TARGET pileus_lu_shared)
  pileus_install_library(pileus_lu_shared pileus-lu "Sparse LU on CPUs, GPUs and MPI ranks"
    "pileus = ${PROJECT_VERSION}")
endif()
if(TARGET pileus_storm_shared)
  pileus_install_library(pileus_storm_shared pileus-storm "A storm model on CPUs, GPUs and MPI ranks"
    "pileus = ${PROJECT_VERSION}")
endif()
if(PILEUS_WITH_CUDA)
  pileus_set_run_path(pileus_cuda $ORIGIN ${CUDAToolkit_LIBRARY_DIR}) # for cuBLAS
  install(TARGETS pileus_cuda DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

install(DIRECTORY include/pileus TYPE INCLUDE)
install(EXPORT PileusTargets NAMESPACE Pileus:: DESTINATION ${package})
write_basic_package_version_file(${staged}/PileusConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/PileusConfig.cmake ${staged}/PileusConfigVersion.cmake DESTINATION ${package})
install(DIRECTORY examples DESTINATION ${data})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/pileus)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/pileus)

if(PILEUS_PROGRAM)
  file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  pileus_set_run_path(pileus $ORIGIN/${to_libraries}) # for the CUDA module
  install(TARGETS pileus)
  install(DIRECTORY input jobs DESTINATION ${data})
  pileus_install_python_package()

  # These two list the commands and options that the program itself gives.
  set(fill_in ${PROJECT_SOURCE_DIR}/packaging/fill-in-help.awk)
  foreach(file pileus.1 pileus.bash)
    add_custom_command(OUTPUT ${staged}/${file}
      COMMAND pileus --help-all > ${file}.help
      COMMAND awk -v version=${PROJECT_VERSION} -f ${fill_in} ${file}.help
        ${PROJECT_SOURCE_DIR}/packaging/${file} > ${file}
      DEPENDS pileus ${fill_in} packaging/${file} WORKING_DIRECTORY ${staged} VERBATIM)
  endforeach()
  add_custom_target(pileus_help DEPENDS ${staged}/pileus.1 ${staged}/pileus.bash)
  add_dependencies(pileus_product pileus_help)
  install(FILES ${staged}/pileus.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${staged}/pileus.bash RENAME pileus
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
