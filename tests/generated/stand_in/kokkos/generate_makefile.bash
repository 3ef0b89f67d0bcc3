#!/bin/bash
# Despite its name, this script calls CMake. It splits --arch at commas, and letter case is free.
options=()
for argument; do
  if [[ $argument == --arch=* ]]; then
    IFS=, read -ra keywords <<< "${argument#--arch=}"
    for keyword in "${keywords[@]}"; do options+=("-DKokkos_ARCH_${keyword^^}=ON"); done
  fi
done
cmake -S "${0%/*}" -B build "${options[@]}"
