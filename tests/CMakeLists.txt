enable_language(CXX)
pkg_check_modules(CUnit REQUIRED IMPORTED_TARGET cunit)
# The system's Python comes first, because that is where packages put xarray.
find_program(PILEUS_PYTHON python3 HINTS /usr/bin)

set(shared ${PROJECT_SOURCE_DIR}/../shared)
include(support/AddTest.cmake)

# A scheme that the product lacks. It is the default of whatever links test_schemes.
list(PREPEND PILEUS_SCHEMES tests/physics/drizzle)

foreach(folder support sim base physics linalg gpu executor parallel case fields wrf device balance storm output run study matrix
    submit cli python bindings install released)
  add_subdirectory(${folder})
endforeach()
