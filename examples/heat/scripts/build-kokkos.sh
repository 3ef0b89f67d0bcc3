#!/bin/sh
cmake -S "$1" -B build-vega90a \
  -DKokkos_ENABLE_HIP=ON \
  -DKokkos_ARCH_VEGA90A=ON
