# Builds Arpent with cargo, and installs the library, its headers, the command, and the files
# that find_package(Arpent) and pkg-config look for.
#
#   cmake -S cmake -B build && cmake --build build && cmake --install build --prefix ~/.local

cmake_minimum_required(VERSION 3.16)

get_filename_component(root "${CMAKE_CURRENT_LIST_DIR}/.." ABSOLUTE)
file(STRINGS "${root}/Cargo.toml" version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
# GNUInstallDirs asks the C compiler for the platform's library folder.
project(Arpent VERSION ${version} LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(ARPENT_BUILT_DIR "" CACHE PATH "A folder with libarpent.so and arpent, to install instead of building")
set(ARPENT_CARGO_FEATURES "" CACHE STRING "Cargo features to build with, such as link-gdal")

if(ARPENT_BUILT_DIR)
  set(built "${ARPENT_BUILT_DIR}")
else()
  find_program(CARGO cargo)
  if(NOT CARGO)
    message(FATAL_ERROR "cargo was not found; install Rust, or set ARPENT_BUILT_DIR")
  endif()
  set(built "${PROJECT_BINARY_DIR}/cargo/release")
  add_custom_target(cargo ALL
    COMMAND "${CARGO}" build --release --locked "--features=${ARPENT_CARGO_FEATURES}"
            --target-dir "${PROJECT_BINARY_DIR}/cargo"
    WORKING_DIRECTORY "${root}" USES_TERMINAL VERBATIM)
endif()

# build.rs gives the library this soname.
set(soname "libarpent.so.${PROJECT_VERSION_MAJOR}")
set(library "libarpent.so.${PROJECT_VERSION}")
file(CREATE_LINK "${library}" "${PROJECT_BINARY_DIR}/${soname}" SYMBOLIC)
file(CREATE_LINK "${soname}" "${PROJECT_BINARY_DIR}/libarpent.so" SYMBOLIC)
install(PROGRAMS "${built}/libarpent.so" TYPE LIB RENAME "${library}")
install(FILES "${PROJECT_BINARY_DIR}/${soname}" "${PROJECT_BINARY_DIR}/libarpent.so" TYPE LIB)
install(PROGRAMS "${built}/arpent" TYPE BIN)
install(FILES "${root}/include/arpent.h" "${root}/include/arpent.hpp" TYPE INCLUDE)

set(package "${CMAKE_INSTALL_LIBDIR}/cmake/Arpent")
configure_package_config_file(ArpentConfig.cmake.in ArpentConfig.cmake
  INSTALL_DESTINATION "${package}"
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(ArpentConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/ArpentConfig.cmake" "${PROJECT_BINARY_DIR}/ArpentConfigVersion.cmake"
  DESTINATION "${package}")

# Paths start from the file's own folder, so that the installed tree can be moved.
file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(arpent.pc.in arpent.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/arpent.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
