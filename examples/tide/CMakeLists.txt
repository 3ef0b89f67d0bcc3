cmake_minimum_required(VERSION 3.22)
project(tide CXX)

find_package(Kokkos 3.7 REQUIRED)
add_executable(tide src/tide.cpp)
target_link_libraries(tide PRIVATE Kokkos::kokkos)
