# A stand-in for Kokkos. It reads the architecture options, and prints which GPU they select.
cmake_minimum_required(VERSION 3.16)
project(Kokkos NONE)

set(Kokkos_VERSION_MAJOR <major>)
set(Kokkos_VERSION_MINOR <minor>)
set(Kokkos_VERSION_PATCH <patch>)

include(cmake/kokkos_arch.cmake)
message(STATUS "[release] <release>")
message(STATUS "[gpu] ${gpu}")

# Installing now saves a second run of CMake. HOME is the scratch folder, and nothing is written outside it.
cmake_path(SET scratch "$ENV{HOME}")
cmake_path(IS_PREFIX scratch "${CMAKE_INSTALL_PREFIX}" is_in_scratch)
if(is_in_scratch)
  foreach(name KokkosConfig KokkosConfigVersion)
    configure_file(cmake/${name}.cmake.in "${CMAKE_INSTALL_PREFIX}/lib/cmake/Kokkos/${name}.cmake" @ONLY)
  endforeach()
endif()
