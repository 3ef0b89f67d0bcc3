# Read by every bash. `module load kokkos/4.1.00` and `spack load kokkos@4.1.00` set KOKKOS_PATH.
module() {
  if [[ $* =~ [Kk]okkos\ ?[/@]=?([0-9.]+) ]]; then
    export KOKKOS_PATH=$STAND_IN/releases/${BASH_REMATCH[1]}
  fi
}
ml() { module "$@"; }
spack() { module "$@"; }
