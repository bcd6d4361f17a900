# The examples and the tests of the C ABI, built against an installed Arpent. check.sh runs this.

cmake_minimum_required(VERSION 3.18)
project(ArpentTests LANGUAGES C CXX)
enable_testing()

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 17)
# Warnings in Arpent's headers count too.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

find_package(Arpent REQUIRED)
find_package(GDAL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_program(VALGRIND valgrind REQUIRED)
include_directories(SYSTEM ${GDAL_INCLUDE_DIRS})

get_filename_component(examples ../../examples ABSOLUTE)
add_subdirectory("${examples}" examples)

# With ARPENT_GDAL naming no library, any use of GDAL would fail.
add_test(NAME example-buffers COMMAND buffers)
add_test(NAME example-valgrind
  COMMAND "${VALGRIND}" --quiet --error-exitcode=1 --leak-check=full
          $<TARGET_FILE:buffers>)

get_filename_component(libdir "${Arpent_DIR}/../.." ABSOLUTE)
set(ENV{PKG_CONFIG_PATH} "${libdir}/pkgconfig")
pkg_check_modules(arpent_pc REQUIRED IMPORTED_TARGET "arpent=${Arpent_VERSION}")
add_executable(buffers-pkg-config "${examples}/buffers.c")
target_link_libraries(buffers-pkg-config PRIVATE PkgConfig::arpent_pc)
add_test(NAME example-pkg-config COMMAND buffers-pkg-config)

set_tests_properties(example-buffers example-valgrind example-pkg-config PROPERTIES
  ENVIRONMENT ARPENT_GDAL=/nonexistent)
set_tests_properties(example-buffers example-pkg-config PROPERTIES
  PASS_REGULAR_EXPRESSION "1 1 1 1 2 2 2 2 3 3 3 3\n4 4 4 4 5 5 5 5 6 6 6 6\n.*\n6 polygons")

add_test(NAME example-dataset COMMAND dataset "${examples}/data/landsat.tif" objects.gpkg)
add_test(NAME installed-command COMMAND Arpent::command describe segment)

set(suites failures layers rasters threads tools)
list(TRANSFORM suites APPEND .cpp OUTPUT_VARIABLE sources)
add_executable(abi harness.cpp ${sources})
set_target_properties(abi PROPERTIES UNITY_BUILD ON)
target_compile_definitions(abi PRIVATE "DATA=\"${examples}/data/\"")
target_link_libraries(abi PRIVATE Arpent::arpent GDAL::GDAL Threads::Threads)
foreach(suite IN LISTS suites)
  add_test(NAME ${suite} COMMAND abi ${suite})
  # The suites print nothing when they pass, and neither may the library.
  set_tests_properties(${suite} PROPERTIES FAIL_REGULAR_EXPRESSION "." TIMEOUT 120)
endforeach()
