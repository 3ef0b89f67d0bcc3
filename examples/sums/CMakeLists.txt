cmake_minimum_required(VERSION 3.21)
set(CMAKE_HIP_ARCHITECTURES gfx942 CACHE STRING "The GPUs to build for")
project(sums HIP)

add_library(sums src/sum.hip)
