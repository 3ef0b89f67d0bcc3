cmake_minimum_required(VERSION 3.21)
project(heat CXX)

find_package(Kokkos 4.3 REQUIRED)

add_executable(heat src/heat.cpp)
target_link_libraries(heat Kokkos::kokkos)

if("VEGA90A" IN_LIST Kokkos_ARCH)
  target_compile_options(heat PRIVATE -ffp-contract=fast)
endif()
