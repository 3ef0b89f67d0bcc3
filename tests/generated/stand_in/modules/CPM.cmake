# A stand-in for CPM, in its long form and in the form "gh:kokkos/kokkos#TAG".
include(FetchContent)

function(CPMAddPackage first)
  string(REGEX REPLACE ".*#" "GIT_TAG;" first "${first}")
  FetchContent_Declare(kokkos ${first} ${ARGN})
  FetchContent_MakeAvailable(kokkos)
endfunction()
